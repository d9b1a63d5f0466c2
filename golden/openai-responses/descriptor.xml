<llm name="main" apikeyref="TEST_KEY" maxtokensperrequest="2048" maxconcurrent="4">
  <llmvendor type="openai">
    <param name="reasoning_effort" value="low"/>
    <models><model name="gpt-5.5" inputprice="1" outputprice="4"/></models>
  </llmvendor>
</llm>
