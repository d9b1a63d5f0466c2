<llmvendor extends="openai-compatible" endpoint="https://inference.baseten.co/v1/chat/completions">
  <about title="Baseten" hosts="inference.baseten.co" key="BASETEN_API_KEY" catalog="baseten"
         starter="openai/gpt-oss-120b" tested="neither"/>
  <request>
    <schema besidetools="false"/>
  </request>
</llmvendor>
