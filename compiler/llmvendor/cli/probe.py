"""A few tiny real calls that show what a connection can do."""

from codecs import BOM_UTF8
from collections.abc import Callable

from msgspec.structs import replace

from llmvendor.connecting import connect
from llmvendor.descriptor.jsonpath import path_text
from llmvendor.errors import Authentication, LLMError, NotConfigured
from llmvendor.executor.connection import Connection
from llmvendor.executor.reply.framing import decode_leniently
from llmvendor.executor.reply.paths import getter
from llmvendor.lowering.body import leaves
from llmvendor.messages.parts import User
from llmvendor.messages.request import Request, Tool
from llmvendor.messages.response import Usage
from llmvendor.plan.paths import WILDCARD, Each, Path
from llmvendor.plan.types import Plan
from llmvendor.testing.cassette import Recorded, Recorder

Row = tuple[str, str, str]
"""The check; ok, failed or skipped; and a detail."""

_CHECKS = ("key", "text", "stream", "usage", "tools", "schema")
_MOST_TOKENS = 512
"""Room for a model that reasons before it answers."""
_CITY = {
    "type": "object",
    "properties": {"city": {"type": "string"}},
    "required": ["city"],
    "additionalProperties": False,
}


def probe_plan(plan: Plan, model: str | None, store: str | None) -> list[Row]:
    exchanges: list[Recorded] = []
    plan = replace(plan, limits=replace(plan.limits, retries=0))
    ask = Request(
        [User("Reply with the one word: pong")],
        max_tokens=_MOST_TOKENS if plan.request.body.uses("maxtokens") else None,
    )
    try:
        with connect(plan, model=model, store=store, transport=Recorder(plan.limits.connect_timeout, exchanges)) as llm:
            return _probe(llm, ask, exchanges)
    except (NotConfigured, Authentication) as error:
        rows = [("key", "failed", str(error))]
    except LLMError as error:
        answered = bool(exchanges) and exchanges[-1].status == 200
        path = (
            likely_text_path(exchanges[-1], plan.reply.text) if answered and "llmvendor probe" in str(error) else None
        )
        detail = f"the reply path misses; try <responsetemplate>{path}</responsetemplate>" if path else str(error)
        rows = [("key", "ok" if answered else "skipped", ""), ("text", "failed", detail)]
    return rows + [(check, "skipped", "") for check in _CHECKS[len(rows) :]]


def likely_text_path(exchange: Recorded, written: Path) -> str | None:
    reply = decode_leniently(exchange.reply())
    texts = [(location, value) for location, value in leaves(reply) if location and isinstance(value, str)]
    texts = [(location, value) for location, value in texts if "the one word" not in value and "error" not in location]
    best = max(texts, key=lambda each: ("pong" in each[1].lower(), " " in each[1], len(each[1])), default=None)
    if best is None:
        return None
    # This short answer has one part, but a path that took every part must still do so.
    joins = any(isinstance(step, Each) for route in written[:1] for step in route)
    place = max((place for place, step in enumerate(best[0]) if type(step) is int), default=None)
    if joins and place is not None and len(getter(best[0][:place])(reply)) == 1:
        return path_text((*best[0][:place], WILDCARD, *best[0][place + 1 :]))
    return path_text(best[0])


def _probe(llm: Connection, ask: Request, exchanges: list[Recorded]) -> list[Row]:
    plan, response = llm.plan, llm.complete(ask)
    kinds = {fragment.kind for fragment in plan.request.fragments if fragment.json}
    usages = {"a whole reply": response.usage}

    def stream() -> tuple[bool, str]:
        with llm.stream(ask) as pieces:
            number = len(list(pieces))
        usages["a stream"] = pieces.response.usage
        if isinstance(decode_leniently(exchanges[-1].reply().removeprefix(BOM_UTF8)), dict):
            return False, "the server did not stream: it sent one whole reply"
        return number > 0, f"pieces: {number}"

    def usage() -> tuple[bool, str]:
        gaps = [f"{call} reported no {gap}" for call, counts in usages.items() if (gap := _missing(counts))]
        return not gaps, "; ".join(gaps) or str(response.usage)

    def tools() -> tuple[bool, str]:
        tool = Tool("get_weather", "Get weather for a city", _CITY)
        calls = llm.complete(replace(ask, turns=(User("Call get_weather for Paris."),), tools=(tool,))).tool_calls
        return bool(calls), calls[0].arguments_json if calls else "the model called no tool"

    def schema() -> tuple[bool, str]:
        answer = llm.complete(
            replace(ask, turns=(User("Name the capital of France, as JSON."),), response_schema=_CITY)
        )
        return answer.structured_json is not None, answer.structured_json or f"stopped with {answer.stop_reason}"

    return [
        ("key", "ok", "accepted" if llm.has_resolved_secret else "none is needed"),
        (
            "text",
            "ok" if response.text else "failed",
            response.text[:60] or f"no text; stopped with {response.stop_reason}",
        ),
        _attempt("stream", plan.stream is not None, stream),
        _attempt("usage", plan.reply.usage is not None, usage),
        _attempt("tools", "tool" in kinds and plan.request.body.uses("messages"), tools),
        _attempt("schema", True, schema),
    ]


def _missing(usage: Usage | None) -> str | None:
    if usage is None:
        return "usage"
    if not (usage.input_uncached or usage.cache_read or usage.cache_write):
        return "input tokens"
    return None if usage.output else "output tokens"


def _attempt(check: str, described: bool, attempt: Callable[[], tuple[bool, str]]) -> Row:
    if not described:
        return check, "skipped", "the plan has no rules for this"
    try:
        works, detail = attempt()
    except LLMError as error:
        works, detail = False, str(error)
    return check, "ok" if works else "failed", detail[:200]
