<!-- What every vendor starts from. -->
<llmvendor type="custom">
  <header name="Content-Type" value="application/json"/>

  <request imagetokens="8000">
    <maxtokens also="max_tokens max_new_tokens max_output_tokens max_completion_tokens maxTokens n_predict
                     parameters.max_new_tokens options.num_predict"/>
    <plain>{"role": "user", "content": "%text%"}</plain>
    <instruction>Give your final answer as JSON that is valid against this JSON Schema, with no other text: %schematext%</instruction>
  </request>

  <reply>
    <turn dialect="text">{"role": "assistant", "content": "%text%"}</turn>
  </reply>

  <errors when="error" message="error.message | error | message | detail" code="error.code | error.type"
          requestid="x-request-id"/>
</llmvendor>
