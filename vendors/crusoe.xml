<llmvendor extends="openai-compatible" endpoint="https://api.inference.crusoecloud.com/v1/chat/completions">
  <about title="Crusoe" hosts="api.inference.crusoecloud.com" key="CRUSOE_API_KEY" starter="openai/gpt-oss-120b"
         tested="recordings"/>
  <request>
    <schema besidetools="false"/>
  </request>
</llmvendor>
