<llm name="gpt" apikeyref="env:OPENAI_API_KEY" maxtokensperrequest="4096" maxconcurrent="8">
  <llmvendor type="openai">
    <param name="reasoning_effort" value="low"/>
    <models default="gpt-6-luna">
      <model name="gpt-6-luna"/>
      <model name="gpt-5.5"/>
    </models>
  </llmvendor>
</llm>
