<llmvendor extends="openai-compatible" endpoint="https://oai.endpoints.kepler.ai.cloud.ovh.net/v1/chat/completions">
  <about title="OVHcloud" hosts="oai.endpoints.kepler.ai.cloud.ovh.net" key="OVHCLOUD_API_KEY" catalog="ovhcloud"
         starter="gpt-oss-120b" tested="neither" unverified="token limit and stream usage"/>
  <request>
    <schema besidetools="false"/>
  </request>
</llmvendor>
