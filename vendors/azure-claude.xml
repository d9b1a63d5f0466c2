<llmvendor extends="anthropic" endpoint="https://%AzureResource%.services.ai.azure.com/anthropic/v1/messages">
  <about title="Claude on Azure Foundry" provider="azure.ai.inference" hosts="*.services.ai.azure.com"
         key="ANTHROPIC_FOUNDRY_API_KEY AZURE_API_KEY" catalog="anthropic" starter="claude-sonnet-5-6" tested="sdk"/>
  <header name="x-api-key" value="%apikey%"/>
  <api closed="true" keyheaders="x-api-key api-key authorization"/>
</llmvendor>
