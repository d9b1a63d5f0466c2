<llm name="acme" apikeyref="env:ACME_TOKEN">
  <llmvendor extends="acme_vendor.xml">
    <param name="creativity" value="0.3"/>
    <models><model name="roadrunner" inputprice="0.5" outputprice="2"/></models>
  </llmvendor>
</llm>
