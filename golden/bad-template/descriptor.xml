<llm name="main" apikeyref="OPENAI_API_KEY" maxtokensperrequest="512">
  <llmvendor type="anthropic">
    <requesttemplate><![CDATA[{
      "model": "%modle%",
      "max_tokens": 4096
      "stop": ["</answer>"],
      "messages": [{"role": "user", "content": "%input%"},]
    }]]></requesttemplate>
    <responsetemplate>choices[0].message.content</responsetemplate>
    <models><model name="claude-sonnet-4-5"/></models>
  </llmvendor>
</llm>
