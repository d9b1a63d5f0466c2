<llm name="local">
  <llmvendor extends="ollama">
    <models><model name="llama3.2"/></models>
  </llmvendor>
</llm>
