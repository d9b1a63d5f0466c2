"""A script's tool loop that ends in a structured answer: python cheapest_sku.py [DESCRIPTOR]

With no descriptor, no connection is set up, and the script falls back to plain code.
"""

import sys

import llmvendor
from llmvendor import Request, StopReason, Tool, ToolResult, User
from llmvendor.host import Host, Provider

MANIFEST = {"sdk_version": "1.14.0", "features": ["llm"]}
PRICES = {"ABC-1": 12.5, "ABC-2": 9.9}
SKU = {"type": "object", "properties": {"sku": {"type": "string"}}, "required": ["sku"], "additionalProperties": False}


def look_up(call: llmvendor.ToolCall) -> ToolResult:
    if (price := PRICES.get(call.arguments["sku"])) is None:
        return ToolResult(call.id, "Unknown SKU.", is_error=True)
    return ToolResult(call.id, str(price))


def ask_model(llm: llmvendor.LLM) -> str | None:
    request = Request(
        [User(f"Which of {', '.join(PRICES)} is cheapest?")],
        tools=[Tool("get_price", "Returns the current price of a SKU.", SKU)],
        response_schema=SKU,
    )
    for _ in range(5):  # Every call costs tokens, so the loop is bounded.
        try:
            response = llm.complete(request)
        except llmvendor.InvalidOutput as error:
            request = request.followed_by(error.assistant_turn, User(f"That was not valid: {error}"))
            continue
        if response.stop_reason != StopReason.TOOL_USE:
            return str(response.structured["sku"]) if response.structured else None
        request = request.followed_by(response.assistant_turn, User(*map(look_up, response.tool_calls)))
    return None


def pick(provider: Provider) -> str | None:
    try:
        return ask_model(provider.llm())
    except llmvendor.NotConfigured as error:
        print(f"{error} Picking the lowest price without AI.", file=sys.stderr)
        return min(PRICES, key=PRICES.__getitem__)


if __name__ == "__main__":
    host = Host(llmvendor.connect(sys.argv[1]) if sys.argv[1:] else None)
    print(pick(host.provider(MANIFEST)))
