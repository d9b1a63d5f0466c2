"""Writes a reply as the turn that goes back to its vendor."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from msgspec import json

from llmvendor.executor.reply.paths import container, every, put
from llmvendor.executor.request.fill import filler
from llmvendor.messages.numbers import write_exactly
from llmvendor.messages.turn import NO_ANSWER, AssistantTurn, OpenCall, TurnData, digest, make_turn
from llmvendor.plan.origin import origin_of
from llmvendor.plan.template import TURN_HOLES
from llmvendor.plan.types import Plan

_encode = json.Encoder().encode


def turn_writer(plan: Plan) -> Callable[[Any, str, str, tuple[OpenCall, ...], bool, str | None], AssistantTurn]:
    rules, connection, origin = plan.reply.turn, digest(plan.name), lru_cache(maxsize=256)(partial(origin_of, plan))
    select, keep, template = every(rules.path, dict), frozenset(rules.keep), rules.json
    wrap = filler(template.tree(), TURN_HOLES) if template and any(map(template.uses, TURN_HOLES)) else None
    defaults = template.tree() if template and not wrap else {}
    quotes_text = template is not None and template.uses("text")
    stand_in = filler(rules.filler.tree(), ["text"]) if rules.filler else None

    def write(
        reply: Any, own_text: str, text: str, calls: tuple[OpenCall, ...], rejected: bool, model: str | None
    ) -> AssistantTurn:
        """`own_text` is what the reply holds, which can be less than what a stream delivered."""
        if not own_text or own_text.isspace():  # Vendors refuse blank text, and a turn with nothing in it.
            for item in every(rules.skip_without_text + (() if calls else rules.skip_without_answer), dict)(reply):
                item.clear()
            if stand_in and type(reply) is dict and (text.strip() or not calls):
                value = json.decode(stand_in({"text": _encode(text if text.strip() else NO_ANSWER)}))
                if rules.filler_appends:
                    container(reply, rules.filler_at, list).append(value)
                else:
                    put(reply, rules.filler_at, value)
        items = []
        for item in select(reply):
            if keep or item:
                items.append(kept := defaults.copy())
                for key, value in item.items():
                    if (value and key in keep) if keep else value is not None:
                        kept[key] = value
        wire = write_exactly(items)[1:-1]
        if wrap:
            wire = wrap({"items": wire, "text": _encode(text) if quotes_text else b""})
        return make_turn(TurnData(rules.dialect, wire, calls, rejected, text, origin(model), connection))

    return write
