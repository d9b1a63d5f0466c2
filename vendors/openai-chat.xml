<!-- Current OpenAI models take tools only through Responses: see openai.xml. -->
<llmvendor extends="openai-compatible" endpoint="https://api.openai.com/v1/chat/completions">
  <about title="OpenAI Chat Completions" provider="openai" hosts="api.openai.com *.api.openai.com" key="OPENAI_API_KEY"
         catalog="openai" starter="gpt-5.5" tested="recordings"
         serves="gpt-* o[1-9]* ft:* chat* codex-* computer-use* daybreak-*"/>
  <param name="cache_key">{"prompt_cache_key": "%value%"}</param>
  <request>
    <maxtokens at="max_completion_tokens" also="max_tokens"/>
  </request>
  <api closed="true">
    <field at="max_tokens" is="deprecated" help="write max_completion_tokens"/>
    <field at="max_tokens" is="refused" models="gpt-[5-9]* o[1-9]*" help="write max_completion_tokens"/>
    <field at="stop | n | frequency_penalty | presence_penalty | logit_bias" is="deprecated" models="gpt-[5-9]* o[1-9]*"
           help="remove it: reasoning models refuse it"/>
    <field at="temperature | top_p" is="deprecated" models="gpt-5 gpt-5-* gpt-5.[6-9]* gpt-[6-9]* o[1-9]*"
           help="remove it: a model refuses it while it reasons"/>
    <field at="top_logprobs" is="refused" without="logprobs: true" help='add "logprobs": true'/>
    <field at="tool_choice | parallel_tool_calls" is="deprecated" without="tools"
           help="a call with no tools would get a 400; put it in the &lt;tools> fragment of &lt;request>"/>
    <field at="prompt_cache_retention" is="deprecated" help="write prompt_cache_options"/>
  </api>
</llmvendor>
