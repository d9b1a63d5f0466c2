"""Reads a reply into a Response, validating tool calls and the structured answer. No I/O."""

import os
import re
from collections.abc import Callable
from typing import Any

from msgspec import DecodeError, json

from llmvendor.errors import InvalidOutput, InvalidRequest, Unavailable
from llmvendor.executor.features import Expected
from llmvendor.executor.fill import filler
from llmvendor.executor.paths import container, every, first, getter, put
from llmvendor.executor.usage import counts_output, usage_reader
from llmvendor.messages import Response, StopReason, ToolCall, Usage
from llmvendor.plan.template import TURN_HOLES
from llmvendor.plan.types import CallRules, ReplyRules, TurnRules
from llmvendor.turn import AssistantTurn, OpenCall, TurnData, make_turn

_encode = json.Encoder().encode
_Fault = tuple[str, str]
"""What is wrong, and the output that is."""


def _read_calls(
    rules: CallRules, items: list[Any], expected: Expected
) -> tuple[tuple[ToolCall, ...], tuple[OpenCall, ...], tuple[_Fault, ...]]:
    """Also mends each call in place, so that the vendor takes the turn back even if the call was invalid."""
    id_of, name_of, arguments_of = getter(rules.id), getter(rules.name), getter(rules.arguments)
    valid, faults = [], []
    opened: dict[str, OpenCall] = {}
    for item in items:
        if type(item) is not dict:
            raise Unavailable("the reply has a tool call that is not a JSON object")
        call_id, name, given = id_of(item), name_of(item), arguments_of(item)
        on_wire = type(call_id) is str and call_id != "" and call_id not in opened
        if not on_wire:
            call_id, on_wire = os.urandom(5).hex()[:9], rules.id_required  # Some vendors take no other length.
            if on_wire:
                put(item, rules.id, call_id)
        if type(name) is not str or name not in expected.tools:  # Vendors refuse some names even in the history.
            name = re.sub(r"[^A-Za-z0-9_-]", "_", name[:64]) if name and type(name) is str else "unnamed"
            put(item, rules.name, name := name + "_" * (name in expected.tools))
        raw = given.strip() if type(given) is str else "" if given is None else _encode(given).decode()
        arguments, fault = _arguments(raw, name, expected)
        if fault:
            faults.append((fault, raw))
        text = raw if arguments else "{}"
        if not fault:
            valid.append(ToolCall(call_id, name, arguments, text))
        if given is not None or rules.arguments_as_text:
            put(item, rules.arguments, text if rules.arguments_as_text else arguments)
        for field in rules.drop:
            item.pop(field, None)
        if rules.defaults:
            item |= rules.defaults.tree() | item
        opened[call_id] = OpenCall(call_id, name, on_wire)
    return tuple(valid), tuple(opened.values()), tuple(faults)


def _arguments(raw: str, name: str, expected: Expected) -> tuple[dict[str, Any], str | None]:
    try:
        arguments = json.decode(raw or "{}", type=dict | None) or {}
    except (DecodeError, RecursionError):
        arguments = None
    if name not in expected.tools:
        return arguments or {}, f"the model called {name!r}, which is not a tool that it may call"
    if arguments is None:
        return {}, f"the arguments for {name!r} are not a JSON object"
    fault = expected.tools[name].fault(arguments)
    return arguments, fault and f"the arguments for {name!r} do not match its schema: {fault}"


def _turn_writer(rules: TurnRules) -> Callable[[Any, str, bool, str], bytes]:
    select, keep, template = every(rules.path, dict), frozenset(rules.keep), rules.json
    wrap = filler(template.tree(), TURN_HOLES) if template and any(map(template.uses, TURN_HOLES)) else None
    defaults = template.tree() if template and not wrap else {}
    quotes_text = template is not None and template.uses("text")
    stand_in = filler(rules.filler.tree(), ["text"]) if rules.filler else None

    def write(reply: Any, own_text: str, has_calls: bool, text: str) -> bytes:
        """`own_text` is what the reply holds, which can be less than what a stream delivered."""
        if not own_text or own_text.isspace():  # Vendors refuse blank text, and a turn with nothing in it.
            for item in every(rules.skip_without_text + (() if has_calls else rules.skip_without_answer), dict)(reply):
                item.clear()
            if stand_in and type(reply) is dict and (text.strip() or not has_calls):
                value = json.decode(stand_in({"text": _encode(text if text.strip() else "(no answer)")}))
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
        wire = _encode(items)[1:-1]
        return wrap({"items": wire, "text": _encode(text) if quotes_text else b""}) if wrap else wire

    return write


class Reader:
    def __init__(self, rules: ReplyRules) -> None:
        self._rules = rules
        self._text = every(rules.text, str)
        self.usage = usage_reader(rules.usage)
        self._model = first(rules.model)
        self._calls = every(rules.calls.path if rules.calls else ())
        self._stops = every(rules.stop.path if rules.stop else ())
        self._refused = first(rules.stop.refused if rules.stop else ())
        self._reasons = dict(rules.stop.reasons if rules.stop else ())
        self._write_turn = _turn_writer(rules.turn)

    def reasoning(self, reply: Any) -> list[str]:
        return every(self._rules.reasoning, str)(reply)

    def counts_output(self, reply: Any) -> bool:
        return self._rules.usage is not None and counts_output(self._rules.usage, reply)

    def read(self, reply: Any, expected: Expected, model: str | None, usage: Usage | None, seen: str) -> Response:
        """`seen` is the text that a stream has delivered."""
        rules, texts = self._rules, self._text(reply)
        own_text = "".join(texts)
        text = own_text if own_text.startswith(seen) else seen
        stated = meaning = None
        for stated in self._stops(reply):
            if type(stated) is str and (meaning := self._reasons.get(stated)):
                break
        items = self._calls(reply)
        if meaning == "tool_use":
            meaning = None if items or text else "invalid_output"
        if meaning is None and self._refused(reply):
            meaning = "refusal"
        if meaning == "unavailable":
            raise Unavailable(f"the vendor did not finish the answer: {stated}")
        if meaning == "invalid_request":
            raise InvalidRequest(f"the vendor refused the request: {stated}")
        calls, opened, faults = _read_calls(rules.calls, items, expected) if items and rules.calls else ((), (), ())
        if not (text or items or meaning) and (not texts if rules.text_required else not stated):
            missed = "has no text where <responsetemplate> points" if rules.text_required else "holds no answer"
            raise Unavailable(f"the reply {missed}; `llmvendor probe` shows what it has", not rules.text_required)
        answer = "".join(every(rules.answer or rules.text, str)(reply)) or text if expected.answer else ""
        wire = self._write_turn(reply, own_text, bool(opened), text)
        turn = make_turn(TurnData(rules.turn.dialect, wire, opened, bool(faults or meaning)))
        if meaning == "invalid_output":
            raise InvalidOutput(
                f"the model's output is unusable: it stopped with {stated}", faults[0][1] if faults else text, turn
            )
        if faults and not meaning:
            raise InvalidOutput(*faults[0], turn)
        structured = structured_json = None
        if meaning == "max_tokens":
            stop = StopReason.MAX_TOKENS
            # A last call with no arguments may have been cut before them.
            calls = tuple(call for call in calls if call.arguments or call.id != opened[-1].id)
        elif calls:
            stop = StopReason.TOOL_USE
        elif meaning:
            stop = StopReason.REFUSAL
        else:
            stop = StopReason.END_TURN
            if expected.answer:
                structured, structured_json = _structured(answer, expected, turn)
        reported = self._model(reply)
        model = reported if reported and type(reported) is str else model
        return Response(text, calls, structured, structured_json, stop, usage, model, turn)


def _structured(raw: str, expected: Expected, turn: AssistantTurn) -> tuple[Any, str]:
    assert expected.answer
    text = raw.strip()
    if text.startswith("```") and (fenced := re.fullmatch(r"(?s)```(?:json)?[ \t]*\n(.*)```", text)):
        text = fenced[1].strip()
    try:
        value = json.decode(text)
    except (DecodeError, RecursionError):
        raise InvalidOutput("the structured answer is not JSON", raw, turn) from None
    if fault := expected.answer.fault(value):
        raise InvalidOutput(f"the structured answer does not match the schema: {fault}", raw, turn)
    return value, text
