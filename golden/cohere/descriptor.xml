<llm name="main" apikeyref="TEST_KEY" maxtokensperrequest="2048" maxconcurrent="4">
  <llmvendor extends="cohere">
    <models><model name="command-a-03-2025" inputprice="1" outputprice="4"/></models>
  </llmvendor>
</llm>
