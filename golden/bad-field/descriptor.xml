<llm name="main" apikeyref="env:ANTHROPIC_API_KEY">
  <llmvendor type="anthropic">
    <set at="stop">["END"]</set>
  </llmvendor>
</llm>
