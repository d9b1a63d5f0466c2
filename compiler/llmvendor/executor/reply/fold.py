"""Folds stream events into the reply that a blocking call would have got."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Any, TypeGuard

from llmvendor.executor.reply.codegen import Code
from llmvendor.executor.reply.failures import is_error
from llmvendor.executor.reply.framing import Mender, decode_leniently
from llmvendor.executor.reply.paths import First, container, find
from llmvendor.executor.reply.slots import Address, Growing, Slot, content_of, joined_json, placer
from llmvendor.executor.reply.steps import require, selecting
from llmvendor.messages.numbers import NUMBER_TYPES, as_text
from llmvendor.messages.response import Reasoning
from llmvendor.plan.paths import Location, Path
from llmvendor.plan.reply import Fold, StreamRules

Piece = str | Reasoning
is_text: Callable[[Piece], TypeGuard[str]] = str.__instancecheck__  # type: ignore[assignment]
"""A filter that runs no Python for each piece."""
_Object = dict[Any, Any]


class Folding:
    """One stream's state."""

    __slots__ = ("growing", "pieces", "replaced", "reply", "slots", "source")

    def __init__(self, source: Mender | None = None) -> None:
        self.source = source
        self.reply: _Object = {}
        self.pieces: list[Piece] = []
        self.replaced = False
        self.slots: dict[Address, Slot] = {}
        self.growing: list[tuple[_Object, str | int, Growing, Fold]] = []

    def grow(self, owner: _Object, key: str | int, rule: Fold) -> Growing:
        start = owner.get(key)
        growing = owner[key] = Growing([start] if type(start) is str else [])
        self.growing.append((owner, key, growing, rule))
        return growing

    def piece(self, rule: Fold, value: Any) -> str:
        """Some servers parse any text that looks like JSON, and send the value.

        A list of objects holds parts that other rules read. An object is a piece only in the answer's text.
        """
        if type(value) in (int, float) and self.source and rule.source:
            return self.source.spelling(str(rule.source[-1]), value)
        in_text = rule.any_value or type(value) is not list or (value and dict not in map(type, value))
        return as_text(value) if type(value) in (str, *NUMBER_TYPES) or (rule.emit == "text" and in_text) else ""

    def begin(self, owner: _Object, rule: Fold, value: Any) -> tuple[Any, str]:
        """The string to add to and the piece to add, for a first piece or one that is not a string."""
        key, piece = rule.target[-1], self.piece(rule, value)
        held = owner.get(key)
        if type(value) is dict and not piece:  # Some servers send a tool's arguments whole, as an object.
            owner[key] = value
        elif type(held) is not Growing and (piece or (held is None and value == "")):
            held = self.grow(owner, key, rule)
        return held, piece

    def replace(self, owner: _Object, rule: Fold, value: Any) -> str:
        """Returns what the new string adds to the old one."""
        key, text = rule.target[-1], as_text(value)
        if rule.emit and not text:
            return ""
        held = owner[key] if type(owner.get(key)) is Growing else self.grow(owner, key, rule)
        old, held[:] = "".join(held), [text]
        if text.startswith(old):
            return text[len(old) :]
        self.replaced |= rule.emit != "reasoning"
        return ""

    def finish(self) -> _Object:
        for owner, key, growing, rule in self.growing:
            if owner[key] is growing:
                text = "".join(growing) if rule.emit else joined_json(growing)
                owner[key] = decode_leniently(text.strip().encode() or b"{}") if rule.parse else text
        self.growing.clear()
        return self.reply


Handler = Callable[[_Object, _Object, Folding], bool]
"""Takes an event, the reply so far and the state. Returns True, with nothing folded, if the event is an error."""


@lru_cache(maxsize=128)
def compile_rules(rules: StreamRules, error: Path) -> dict[str | None, Handler]:
    """What to do on each named event; under None, on any other."""
    for_all = [position for position, on in enumerate(rules.on) if not on.events]
    named: dict[str | None, set[int]] = {None: set()}
    for position, on in enumerate(rules.on):
        for name in on.events:
            named.setdefault(name, set()).add(position)

    @cache
    def handler(positions: frozenset[int]) -> Handler:
        folds = [rule for position in sorted([*for_all, *positions]) for rule in rules.on[position].rules]
        return _handler(folds, error)

    return {name: handler(frozenset(positions)) for name, positions in named.items()}


def reshaper(rules: tuple[Fold, ...]) -> Callable[[Any], None]:
    """Runs rules that take their values from a whole reply, and write them into it."""
    follow = _handler(rules)

    def reshape(reply: Any) -> None:
        if type(reply) is dict:
            follow(reply, reply, state := Folding())
            state.finish()

    return reshape


def _handler(rules: Iterable[Fold], error: Path = ()) -> Handler:
    code = Code("event, reply, state", objects=("event", "reply"))
    for route in error:
        if int not in map(type, route):  # An error at an index is found in the folded reply.
            with selecting(code, route, "event") as signal:
                code.add(f"if {signal} and {code.bind(is_error)}({signal}): return True")
    code.add("thought = None")
    _write_rules(code, rules, "event", "reply")
    written: Handler = code.function("False")
    return written


def _write_rules(code: Code, rules: Iterable[Fold], source: str, target: str) -> None:
    for rule in rules:
        with selecting(code, rule.source, source, _kind_taken(rule)) as value:
            if rule.action == "with" and (rule.key or rule.id):
                item = _write_slot(code, rule, value, target)
                require(code, value, dict)
                _write_rules(code, rule.rules, value, item)
            elif rule.action == "with":
                _write_rules(code, rule.rules, value, _write_object_at(code, rule.target, target))
            elif rule.action == "emit":
                code.require(f"piece := {value} if type({value}) is str else state.piece({code.bind(rule)}, {value})")
                _write_emit(code, rule, "piece")
            elif rule.target:
                _write_field(code, rule, value, _write_object_at(code, rule.target[:-1], target))
            else:
                code.add(f"{code.bind(_merge)}({target}, {value})")


def _kind_taken(rule: Fold) -> type | None:
    """A slot opens for any value, so that a malformed item is reported rather than lost."""
    if rule.action == "with":
        return None if rule.key or rule.id else dict
    return None if rule.target or rule.action == "emit" else dict


def _write_object_at(code: Code, location: Location, target: str) -> str:
    if not location:
        return target
    inner = find(code, First((location,)), target)
    code.add(f"if type({inner}) is not dict: {inner} = {code.bind(container)}({target}, {code.bind(location)}, dict)")
    code.objects |= {inner}
    return inner


def _write_emit(code: Code, rule: Fold, text: str) -> None:
    if rule.emit == "reasoning" and rule.action == "append":  # Some servers send it under two names.
        code.enter(f"if thought != (thought := {text})")
    piece = text if rule.emit == "text" else f"{code.bind(Reasoning)}({text})"
    code.add(f"state.pieces.append({piece})")


def _write_field(code: Code, rule: Fold, value: str, owner: str) -> None:
    key = code.bind(rule.target[-1])
    field = f"{owner}[{key}]"
    code.add(f"held = {owner}.get({key})")
    match rule.action:
        case "copy":
            code.add(f"if held != {value}: {code.bind(_merge)}({owner}, {{{key}: {value}}})")
        case "fill":
            shorter = f"type(held) is type({value}) is list and len(held) < len({value})"
            code.add(f"if held is None or {shorter}: {field} = {value}")
        case "blank":
            code.add(f"{owner}.setdefault({key}, '')")
        case "push":
            code.add(f"if type(held) is list: held.append({value})", f"else: {field} = [{value}]")
        case "replace":
            code.enter(f"if added := state.replace({owner}, {code.bind(rule)}, {value})")
            if rule.emit:
                _write_emit(code, rule, "added")
        case "append":
            code.add(f"if type(held) is {code.bind(Growing)} and type({value}) is str: piece = {value}")
            code.add(f"else: held, piece = state.begin({owner}, {code.bind(rule)}, {value})")
            code.require("piece")
            code.add("held.append(piece)")
            if rule.emit:
                _write_emit(code, rule, "piece")


def _merge(target: _Object, source: _Object) -> None:
    """Servers send an empty string or a count of 0 for what they have already given."""
    for key, value in source.items():
        if type(value) is dict and type(target.get(key)) is dict:
            _merge(target[key], value)
        elif value is not None and (target.get(key) is None or value is False or value not in ("", 0)):
            target[key] = value


def _write_slot(code: Code, rule: Fold, value: str, target: str) -> str:
    """Finds the array item that the event's key names. Once it is open, only an id, a start or a { can move it."""
    key, item = find(code, First(rule.key), value), code.variable()
    array = code.bind(".".join(map(str, rule.target)))
    code.add(f"address = id({target}), {array}, {key} if type({key}) is int or type({key}) is str else None")
    known = "state.slots.get(address)"
    if rule.id or rule.start:
        known = f"not {find(code, First(rule.id + rule.start), value)} and {known}"
        if content := content_of(rule):
            piece = find(code, First((content.source,)), value)
            known = f"type({piece}) is str and {piece}[:1] != '{{' and {known}"
    code.add(f"{item} = ({known} or {code.bind(placer(rule))}({value}, {key}, {target}, address, state.slots)).item")
    code.objects |= {item}
    return item
