"""What every client sends, and what it must get back."""

ANSWER = "A short answer."
EVENTS = 2000
PACED_EVENTS = 100
FAMILIES = ("openai", "anthropic", "google", "bedrock")
MODELS = {
    "openai": "gpt-5.5",
    "anthropic": "claude-sonnet-5-6",
    "google": "gemini-3.8-flash",
    "bedrock": "amazon.nova-pro-v1:0",
}
PATHS = {
    "openai": "/v1/chat/completions",
    "anthropic": "/v1/messages",
    "google": "/v1beta/models/%model%:generateContent",
    "bedrock": "/model/%model%/converse",
}
SCHEMA = {
    "type": "object",
    "properties": {f"field{n}": {"type": "string", "description": f"What field {n} is for."} for n in range(5)},
    "required": ["field0"],
}

Turns = list[tuple[str, str]]
Tools = list[tuple[str, str]]
SMALL: tuple[Turns, Tools] = [("user", "Answer briefly.")], []
SLOW: tuple[Turns, Tools] = [("user", "Answer slowly.")], []
LARGE: tuple[Turns, Tools] = (
    [("assistant" if n % 2 else "user", f"Message {n}: " + "words that fill a sentence " * 7) for n in range(201)],
    [(f"action_{n}", f"Performs action {n}.") for n in range(20)],
)


def pieces(number: int) -> list[str]:
    return [f"w{n % 97:02} " for n in range(number)]


def descriptor(family: str, url: str, attributes: str = "", name: str = "main") -> str:
    return f"""\
<llm name="{name}" apikeyref="env:BENCHMARK_KEY" {attributes}>
  <llmvendor type="{family}" endpoint="{url}{PATHS[family]}">
    <models><model name="{MODELS[family]}"/></models>
  </llmvendor>
</llm>
"""
