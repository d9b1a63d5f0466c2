<llmvendor extends="openai-compatible" endpoint="http://localhost:8000/v1/chat/completions">
  <about title="vLLM" hosts="localhost:8000 127.0.0.1:8000" starter="Qwen/Qwen3-8B" tested="recordings"
         unverified="schemas"/>
  <request>
    <!-- A schema silently suppresses tool calls. -->
    <schema besidetools="false"/>
  </request>
</llmvendor>
