<llm name="main" apikey="not-a-real-key" maxconcurent="2">
  <llmvendor type="openai" endpoint="http://llm.example.com/v1">
    <header name="Authorization" value="Bearer also-not-real"/>
  </llmvendor>
</llm>
