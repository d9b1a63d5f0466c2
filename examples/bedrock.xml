<!-- Without apikeyref, requests are signed with your AWS credentials instead. -->
<llm name="bedrock" apikeyref="env:AWS_BEARER_TOKEN_BEDROCK">
  <llmvendor type="bedrock" endpoint="https://bedrock-runtime.eu-west-1.amazonaws.com/model/%model%/converse">
    <models><model name="eu.anthropic.claude-sonnet-5-6"/></models>
  </llmvendor>
</llm>
