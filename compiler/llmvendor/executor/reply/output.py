"""Validates a reply's tool calls and its structured answer."""

import os
import re
from typing import Any

from msgspec import DecodeError, Struct, json

from llmvendor.errors import InvalidOutput, Unavailable
from llmvendor.executor.reply.paths import getter, put
from llmvendor.executor.request.features import Expected
from llmvendor.messages.names import wire_name
from llmvendor.messages.numbers import read_floats, write_exactly
from llmvendor.messages.response import ToolCall
from llmvendor.messages.turn import AssistantTurn, OpenCall
from llmvendor.plan.reply import CallRules

_LEAKED = re.compile(r"(?s)^(?:functions|default_api)[.:]|<\|.*")  # A chat template's namespace, or a special token.


class Fault(Struct, frozen=True):
    call_id: str
    reason: str
    raw: str


def read_calls(
    rules: CallRules, items: list[Any], expected: Expected
) -> tuple[tuple[ToolCall, ...], tuple[OpenCall, ...], tuple[Fault, ...]]:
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
        if type(name) is not str or name not in expected.tools:
            put(item, rules.name, name := _mended_name(name, expected))
        raw = given.strip() if type(given) is str else "" if given is None else write_exactly(given).decode()
        own_name = expected.tools[name][0] if name in expected.tools else name
        arguments, text, fault = _arguments(raw, name, expected)
        if fault:
            faults.append(Fault(call_id, fault, raw))
        else:
            valid.append(ToolCall(call_id, own_name, arguments, text))
        if given is not None or rules.arguments_as_text:
            put(item, rules.arguments, text if rules.arguments_as_text else read_floats(text))
        for field in rules.drop:
            item.pop(field, None)
        if rules.defaults:
            item |= rules.defaults.tree() | item
        opened[call_id] = OpenCall(call_id, name, on_wire, text, not fault, "" if own_name == name else own_name)
    return tuple(valid), tuple(opened.values()), tuple(faults)


def _mended_name(name: object, expected: Expected) -> str:
    """A model may call a tool by its own name, seen in a prompt. Vendors refuse some names even in the history."""
    for meant in (name, _LEAKED.sub("", name).strip()) if type(name) is str else ():
        if wire_name(meant) in expected.tools:
            return wire_name(meant)
    mended = re.sub(r"[^A-Za-z0-9_-]", "_", name[:63]) if name and type(name) is str else "unnamed"
    while mended in expected.tools:
        mended += "_"
    return mended


def _arguments(raw: str, name: str, expected: Expected) -> tuple[dict[str, Any], str, str | None]:
    """The arguments, their JSON, and what is wrong with the call."""
    if name in expected.tools:
        own_name, read = expected.tools[name]
        try:
            reading = read("{}" if raw in ("", "null", '""', "[]") else raw)
            if type(reading.value) is not dict:
                raise DecodeError
            return reading.value, reading.text if reading.value else "{}", None
        except DecodeError:
            fault = f"the arguments for {own_name!r} are not a JSON object"
        except ValueError as unfit:
            fault = f"the arguments for {own_name!r} do not match its schema: {unfit}"
    else:
        known = ", ".join(expected.tools) or "none"
        fault = f"the model called {name!r}, which is not a tool that it may call; it may call: {known}"
    try:
        arguments = json.decode(raw, type=dict)
    except (DecodeError, RecursionError):
        arguments = {}
    return arguments, raw if arguments else "{}", fault


def invalid_calls(faults: tuple[Fault, ...], turn: AssistantTurn) -> InvalidOutput:
    error = InvalidOutput("\n".join(dict.fromkeys(fault.reason for fault in faults)), faults[0].raw, turn)
    error.call_faults = tuple((fault.call_id, fault.reason) for fault in faults)
    return error


def read_structured(raw: str, expected: Expected, turn: AssistantTurn) -> tuple[Any, str]:
    assert expected.answer
    try:
        reading = expected.answer(raw.strip())
    except DecodeError:
        raise InvalidOutput("the structured answer is not JSON", raw, turn) from None
    except ValueError as unfit:
        raise InvalidOutput(f"the structured answer does not match the schema: {unfit}", raw, turn) from None
    return reading.value, reading.text
