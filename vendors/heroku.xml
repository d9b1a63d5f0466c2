<llmvendor extends="openai-compatible" endpoint="https://us.inference.heroku.com/v1/chat/completions">
  <about title="Heroku" hosts="*.inference.heroku.com" key="INFERENCE_KEY" starter="claude-sonnet-5-6"
         tested="recordings" unverified="token limit, stream usage and schemas"/>
  <request>
    <schema/>
    <strict/>
  </request>
</llmvendor>
