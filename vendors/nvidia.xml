<llmvendor extends="openai-compatible" endpoint="https://integrate.api.nvidia.com/v1/chat/completions">
  <about title="NVIDIA NIM" hosts="integrate.api.nvidia.com" key="NVIDIA_NIM_API_KEY NVIDIA_API_KEY"
         starter="openai/gpt-oss-120b" tested="neither" unverified="stream usage"/>
  <request>
    <maxtokens at="max_tokens"/>
    <schema besidetools="false"/>
  </request>
</llmvendor>
