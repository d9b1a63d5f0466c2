<!-- For stand_in.py. Pass its port as the variable Port. -->
<llm name="stand-in">
  <llmvendor type="openai" endpoint="http://127.0.0.1:%Port%/v1/chat/completions">
    <variable name="Port" value="8099"/>
    <models><model name="echo"/></models>
  </llmvendor>
</llm>
