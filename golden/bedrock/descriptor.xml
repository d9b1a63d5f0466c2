<llm name="main" apikeyref="TEST_KEY" maxtokensperrequest="2048" maxconcurrent="4">
  <llmvendor type="bedrock">
    <models><model name="us.anthropic.claude-sonnet-5-6" inputprice="1" outputprice="4"/></models>
  </llmvendor>
</llm>
