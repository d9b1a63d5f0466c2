<llm name="main" apikeyref="TEST_KEY" maxtokensperrequest="2048" maxconcurrent="4">
  <llmvendor extends="../../examples/acme_vendor.xml">
    <models><model name="roadrunner" inputprice="1" outputprice="4"/></models>
  </llmvendor>
</llm>
