<llm name="main" apikeyref="TEST_KEY" maxtokensperrequest="2048" maxconcurrent="4">
  <llmvendor extends="ollama-native">
    <models><model name="llama3.2" inputprice="1" outputprice="4"/></models>
  </llmvendor>
</llm>
