"""Folds stream events into the reply that a blocking call would have got."""

from collections.abc import Iterable
from typing import Any

from llmvendor.executor.framing import decode_leniently
from llmvendor.executor.paths import Visit, container, descend, every, first
from llmvendor.messages import Reasoning
from llmvendor.plan.types import Fold, Location, StreamRules

Piece = str | Reasoning


class _Growing(list[str]):
    """A string that is still arriving."""


class Folding:
    """One stream's state."""

    __slots__ = ("growing", "pieces", "reply", "slots")

    def __init__(self) -> None:
        self.reply: dict[str, Any] = {}
        self.pieces: list[Piece] = []
        self.slots: dict[tuple[Any, ...], tuple[dict[str, Any], str, object]] = {}
        """Each open item and its id. Its owner is kept too, so that the id() in the key stays unique."""
        self.growing: list[tuple[dict[Any, Any], str | int, _Growing, bool]] = []

    def finish(self) -> dict[str, Any]:
        for owner, key, growing, parse in self.growing:
            if owner[key] is growing:
                text = "".join(growing)
                owner[key] = decode_leniently(text.strip().encode() or b"{}") if parse else text
        self.growing.clear()
        return self.reply


def compile_rules(rules: StreamRules) -> dict[str | None, Visit]:
    """What to do on each named event; under None, on any other."""
    names = {name for on in rules.on for name in on.events}
    return {
        name: _block(rule for on in rules.on if not on.events or name in on.events for rule in on.rules)
        for name in (None, *names)
    }


def _block(rules: Iterable[Fold], location: Location = ()) -> Visit:
    """Looks each rule's first field up here, so that an absent field costs no call."""
    table = []
    for rule in rules:
        key = rule.source[0] if rule.source and type(rule.source[0]) is str else None
        table.append((key, descend(rule.source[key is not None :], _action(rule))))
    # Most deltas have one field, and then only that field's rules need be tried.
    by_field = {key: [entry for entry in table if entry[0] in (key, None)] for key, _ in table if len(table) > 2}

    def run(source: Any, target: Any, state: Folding) -> None:
        if type(source) is not dict:
            return
        if location:
            inner = target
            try:
                for step in location:
                    inner = inner[step]
            except (LookupError, TypeError):
                inner = None
            target = inner if type(inner) is dict else container(target, location, dict)
        entries = table
        if by_field and len(source) == 1:
            [field] = source
            entries = by_field.get(field, table)
        for key, apply in entries:
            if key in source:
                if (value := source[key]) is not None:
                    apply(value, target, state)
            elif key is None:
                apply(source, target, state)

    return run


def _action(rule: Fold) -> Visit:
    if rule.action == "with":
        return _slot(rule) if rule.key or rule.id else _block(rule.rules, rule.target)
    if rule.action == "emit":
        return _emit(rule)
    if not rule.target:
        return lambda value, target, _: _merge(target, value) if type(value) is dict else None
    make = {"copy": _copy, "fill": _fill, "blank": _blank, "push": _push, "append": _append}[rule.action]
    write, owner = make(rule), rule.target[:-1]
    return (lambda value, target, state: write(value, container(target, owner, dict), state)) if owner else write


def _merge(target: dict[Any, Any], source: dict[Any, Any]) -> None:
    for key, value in source.items():
        if type(value) is dict and type(target.get(key)) is dict:
            _merge(target[key], value)
        elif value is not None and (value != "" or key not in target):
            target[key] = value


def _copy(rule: Fold) -> Visit:
    key = rule.target[-1]

    def run(value: Any, target: dict[Any, Any], _: Folding) -> None:
        if target.get(key) != value:
            _merge(target, {key: value})

    return run


def _fill(rule: Fold) -> Visit:
    key = rule.target[-1]

    def run(value: Any, target: dict[Any, Any], _: Folding) -> None:
        held = target.get(key)
        if held is None or (type(held) is type(value) is list and len(held) < len(value)):
            target[key] = value

    return run


def _blank(rule: Fold) -> Visit:
    return lambda _, target, __: target.setdefault(rule.target[-1], "")


def _push(rule: Fold) -> Visit:
    key = rule.target[-1]

    def run(value: Any, target: dict[Any, Any], _: Folding) -> None:
        if type(items := target.get(key)) is list:
            items.append(value)
        else:
            target[key] = [value]

    return run


def _emit(rule: Fold) -> Visit:
    is_text = rule.emit == "text"

    def run(value: Any, _: Any, state: Folding) -> None:
        if value and type(value) is str:
            state.pieces.append(value if is_text else Reasoning(value))

    return run


def _append(rule: Fold) -> Visit:
    key, emit, parse = rule.target[-1], rule.emit, rule.parse

    def run(value: Any, target: dict[Any, Any], state: Folding) -> None:
        if type(value) is str:
            growing = target.get(key)
            if type(growing) is not _Growing:
                if not value and growing is not None:
                    return
                growing = target[key] = _Growing([growing] if type(growing) is str else [])
                state.growing.append((target, key, growing, parse))
            if value:
                growing.append(value)
                if emit:
                    state.pieces.append(value if emit == "text" else Reasoning(value))
        elif type(value) is dict:  # Some servers send a tool's arguments whole, as an object.
            target[key] = value

    return run


def _slot(rule: Fold) -> Visit:
    """Folds into the array item that the event's key names. A new id under the same key opens a new item."""
    run, key_of, ids_of, starts = _block(rule.rules), first(rule.key), every(rule.id), first(rule.start)
    array, has_id, has_start = ".".join(map(str, rule.target)), bool(rule.id), bool(rule.start)

    def place(value: Any, target: dict[str, Any], state: Folding) -> None:
        key = key_of(value)
        address = id(target), array, key if type(key) is int or type(key) is str else None
        known = state.slots.get(address)
        if known is None or has_id or has_start:
            identity = " ".join([str(part) for part in ids_of(value) if part != ""])
            if known and identity and known[1] and identity != known[1]:
                opens = not has_start or starts(value)
                known = state.slots.get((*address, identity)) or (None if opens else known)
            elif known and has_start and key is None and not identity and starts(value):
                known = None
            if known is None:
                container(target, rule.target, list).append(item := dict[str, Any]())
                known = state.slots[*address, identity] = item, identity, target
            elif identity and not known[1]:
                known = state.slots[*address, identity] = known[0], identity, target
            state.slots[address] = known
        run(value, known[0], state)

    return place
