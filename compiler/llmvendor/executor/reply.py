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
from llmvendor.messages import Response, StopReason, ToolCall, Usage
from llmvendor.plan.template import TURN_HOLES
from llmvendor.plan.types import CallRules, Path, ReplyRules, TurnRules, UsageRules
from llmvendor.turn import AssistantTurn, OpenCall, TurnData, make_turn

_encode = json.Encoder().encode
_FENCED = re.compile(r"```(?:json)?[ \t]*\n(.*)```", re.DOTALL)
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")
_Fault = tuple[str, str]
"""What is wrong, and the output that is."""


def _texts(path: Path) -> Callable[[Any], list[str]]:
    select = every(path)
    return lambda reply: [text for text in select(reply) if type(text) is str]


def usage_reader(rules: UsageRules | None) -> Callable[[Any], Usage | None]:
    if rules is None:
        return lambda _: None
    find = first(rules.path)
    figures = rules.input, rules.output, rules.cache_read, rules.cache_write, rules.total
    terms = [(index, first(path)) for index, paths in enumerate(figures) for path in paths]

    def read(reply: Any) -> Usage | None:
        if type(usage := find(reply)) is not dict:
            return None
        counts, reported = [0, 0, 0, 0, 0], False
        for index, get in terms:
            count = get(usage)
            if count is not None and type(count) in (int, float) and 0 <= count < 1e15:
                counts[index] += int(count)
                reported = True
        prompt, output, cache_read, cache_write, total = counts
        uncached = max(0, prompt - cache_read - cache_write) if rules.input_includes_cache else prompt
        # Some vendors count reasoning only in the total.
        return Usage(uncached, cache_read, cache_write, max(output, total - prompt)) if reported else None

    return read


class _Calls:
    def __init__(self, rules: CallRules) -> None:
        self._rules = rules
        self.select = every(rules.path)
        self._name, self._arguments = getter(rules.name), getter(rules.arguments)
        self._id: Callable[[Any], Any] = getter(rules.id) if rules.id else lambda _: None

    def read(self, items: list[Any], expected: Expected) -> tuple[list[ToolCall], list[OpenCall], list[_Fault]]:
        """Also mends each call in place, so that the vendor takes the turn back even if the call was invalid."""
        rules = self._rules
        valid, faults = [], []
        opened: dict[str, OpenCall] = {}
        for item in items:
            if type(item) is not dict:
                raise Unavailable("the reply has a tool call that is not a JSON object")
            call_id, name, given = self._id(item), self._name(item), self._arguments(item)
            on_wire = type(call_id) is str and call_id != "" and call_id not in opened
            if not on_wire:
                call_id, on_wire = os.urandom(5).hex()[:9], rules.id_required  # Some vendors take no other length.
                if on_wire:
                    put(item, rules.id, call_id)
            if type(name) is not str or name not in expected.tools:  # Vendors refuse some names even in the history.
                name = _NOT_IN_A_NAME.sub("_", name[:64]) if name and type(name) is str else "unnamed"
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
        return valid, list(opened.values()), faults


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
    select, keep, template = every(rules.path), frozenset(rules.keep), rules.json
    blanks, unanswered = every(rules.skip_without_text), every(rules.skip_without_answer)
    wrap = filler(template.tree(), TURN_HOLES) if template and any(map(template.uses, TURN_HOLES)) else None
    defaults = template.tree() if template and not wrap else {}
    stand_in = filler(rules.filler.tree(), ["text"]) if rules.filler else None

    def write(reply: Any, own_text: str, has_calls: bool, text: str) -> bytes:
        """`own_text` is what the reply holds, which can be less than what a stream delivered."""
        if not own_text or own_text.isspace():  # Vendors refuse blank text, and a turn with nothing in it.
            for item in blanks(reply) + ([] if has_calls else unanswered(reply)):
                if type(item) is dict:
                    item.clear()
            if stand_in and type(reply) is dict and (text.strip() or not has_calls):
                value = json.decode(stand_in({"text": _encode(text if text.strip() else "(no answer)")}))
                if rules.filler_appends:
                    container(reply, rules.filler_at, list).append(value)
                else:
                    put(reply, rules.filler_at, value)
        items = []
        for item in select(reply):
            if type(item) is dict and keep:
                items.append(defaults | {key: value for key, value in item.items() if value and key in keep})
            elif type(item) is dict and item:
                items.append(defaults | {key: value for key, value in item.items() if value is not None})
        wire = _encode(items)[1:-1]
        return wrap({"items": wire, "text": _encode(text)}) if wrap else wire

    return write


class Reader:
    def __init__(self, rules: ReplyRules) -> None:
        self._rules = rules
        self._text, self._answer = _texts(rules.text), _texts(rules.answer or rules.text)
        self.reasoning = _texts(rules.reasoning)
        self.usage = usage_reader(rules.usage)
        self._outputs = every(
            tuple(
                root + route
                for root in rules.usage.path
                for path in (*rules.usage.output, *rules.usage.total)
                for route in path
            )
            if rules.usage
            else ()
        )
        self._model = first(rules.model)
        self._calls = rules.calls and _Calls(rules.calls)
        self._stops = every(rules.stop.path if rules.stop else ())
        self._refused = first(rules.stop.refused if rules.stop else ())
        self._reasons = dict(rules.stop.reasons if rules.stop else ())
        self._write_turn = _turn_writer(rules.turn)

    def counts_output(self, reply: Any) -> bool:
        return bool(self._outputs(reply))

    def read(self, reply: Any, expected: Expected, model: str | None, usage: Usage | None, seen: str) -> Response:
        """`seen` is the text that a stream has delivered."""
        texts = self._text(reply)
        own_text = "".join(texts)
        text = own_text if own_text.startswith(seen) else seen
        stated = meaning = None
        for stated in self._stops(reply):
            if type(stated) is str and (meaning := self._reasons.get(stated)):
                break
        items = self._calls.select(reply) if self._calls else None
        if meaning == "tool_use":
            meaning = None if items or text else "invalid_output"
        if meaning is None and self._refused(reply):
            meaning = "refusal"
        if meaning == "unavailable":
            raise Unavailable(f"the vendor did not finish the answer: {stated}")
        if meaning == "invalid_request":
            raise InvalidRequest(f"the vendor refused the request: {stated}")
        calls, opened, faults = self._calls.read(items, expected) if self._calls and items else ([], [], [])
        if not (text or items or meaning) and (not texts if self._rules.text_required else not stated):
            missed = "has no text where <responsetemplate> points" if self._rules.text_required else "holds no answer"
            raise Unavailable(f"the reply {missed}; `llmvendor probe` shows what it has", not self._rules.text_required)
        answer = "".join(self._answer(reply)) or text if expected.answer else ""
        wire = self._write_turn(reply, own_text, bool(opened), text)
        turn = make_turn(TurnData(self._rules.turn.dialect, wire, tuple(opened), bool(faults or meaning)))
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
            calls = [call for call in calls if call.arguments or call.id != opened[-1].id]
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
        return Response(text, tuple(calls), structured, structured_json, stop, usage, model, turn)


def _structured(raw: str, expected: Expected, turn: AssistantTurn) -> tuple[Any, str]:
    assert expected.answer
    text = raw.strip()
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1].strip()
    try:
        value = json.decode(text)
    except (DecodeError, RecursionError):
        raise InvalidOutput("the structured answer is not JSON", raw, turn) from None
    if fault := expected.answer.fault(value):
        raise InvalidOutput(f"the structured answer does not match the schema: {fault}", raw, turn)
    return value, text
