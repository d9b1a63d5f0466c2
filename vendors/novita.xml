<llmvendor extends="openai-compatible" endpoint="https://api.novita.ai/v3/openai/chat/completions">
  <about title="Novita" hosts="api.novita.ai" key="NOVITA_API_KEY" catalog="novita" starter="openai/gpt-oss-120b"
         tested="neither" unverified="token limit and stream usage"/>
  <request>
    <schema besidetools="false"/>
  </request>
</llmvendor>
