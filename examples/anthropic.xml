<llm name="claude" apikeyref="env:ANTHROPIC_API_KEY" maxconcurrent="4" costceiling="20" costperiod="day">
  <llmvendor type="anthropic">
    <models><model name="claude-sonnet-5-6"/></models>
  </llmvendor>
</llm>
