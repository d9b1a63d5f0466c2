<llm name="main" apikeyref="TEST_KEY" maxtokensperrequest="2048" maxconcurrent="4">
  <llmvendor type="anthropic">
    <param name="thinking" value="adaptive"/>
    <param name="cache" value="true"/>
    <models><model name="claude-sonnet-5-6" inputprice="1" outputprice="4"/></models>
  </llmvendor>
</llm>
