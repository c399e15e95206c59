"""The one client for OpenAI-style chat APIs: the model under test, and the judge."""
