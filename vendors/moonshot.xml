<llmvendor extends="openai-compatible" endpoint="https://api.moonshot.ai/v1/chat/completions">
  <about title="Moonshot" hosts="api.moonshot.ai api.moonshot.cn" key="MOONSHOT_API_KEY" catalog="moonshot"
         starter="kimi-k3" tested="neither" unverified="schemas"/>
  <request>
    <schema/>
    <jsonmode>{"response_format": {"type": "json_object"}}</jsonmode>
  </request>
</llmvendor>
