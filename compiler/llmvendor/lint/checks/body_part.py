"""The body that a descriptor adds up to, and which piece of the user's XML wrote each place in it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from llmvendor.descriptor.jsontext import JsonText
from llmvendor.descriptor.tree import Element
from llmvendor.diagnostics.source import Span
from llmvendor.knowledge.shapes import camel_case
from llmvendor.lowering.body import MISSING, Draft, hole_location, value_at, with_value
from llmvendor.lowering.build import default_max_tokens
from llmvendor.lowering.resolve import Resolved
from llmvendor.plan.paths import Location

_TINY_CAP = 100
"""No vendor has a least limit on output tokens that is above this."""


class BodyPart:
    """Some JSON of the user's, placed where it goes in the body."""

    def __init__(self, text: JsonText, at: Location = ()) -> None:
        self.kind, self._text, self._at = text.element.name, text, at
        self.tree = with_value({}, at, text.tree)

    def as_written(self, location: Location) -> Location:
        """The location with this part's own spelling of each name, cut short where this has no such place."""
        tree, steps = self.tree, []
        for step in location:
            if isinstance(tree, dict) and step not in tree:
                step = next((key for key in tree if camel_case(key) == step), step)
            if (tree := value_at(tree, (step,))) is MISSING:
                break
            steps.append(step)
        return tuple(steps)

    def span(self, location: Location) -> Span:
        return self._text.span(self.as_written(location)[len(self._at) :])

    def key_span(self, location: Location) -> Span:
        if not self._at or len(location) > len(self._at):
            return self._text.key_span(self.as_written(location)[len(self._at) :])
        start = self._text.element.get("at").find(name := str(location[-1]))
        return self._text.element.value_span("at", start, start + len(name))


class Setting:
    """What an attribute puts in the body."""

    kind = "setting"

    def __init__(self, element: Element, name: str, value: str) -> None:
        """`name` and `value` are the attributes that say which field it is, and what it holds."""
        self._element, self._name, self._value = element, name, value

    def as_written(self, location: Location) -> Location:
        return location

    def span(self, location: Location) -> Span:
        return replace(self._element.value_span(self._value), exact=False)

    def key_span(self, location: Location) -> Span:
        return replace(self._element.value_span(self._name), exact=False)


Part = BodyPart | Setting


class Written:
    """A JSON tree and its authors."""

    def __init__(self, tree: Any, whole: bool = False) -> None:
        self.tree, self.whole = tree, whole
        """Whether it is a call's whole body, and not a piece that is merged into one."""
        self._at: dict[Location, list[Part]] = {}
        self._below: dict[Location, Part] = {}

    def __bool__(self) -> bool:
        """Whether the user wrote any of it."""
        return bool(self._at)

    def credit(self, part: Part, at: Location = ()) -> Written:
        self._at.setdefault(at, []).append(part)
        self._below |= {at[:depth]: part for depth in range(len(at))}
        return self

    def part_at(self, location: Location) -> Part | None:
        """What wrote the value there, or something in it. None if only a shipped file did."""
        for depth in range(len(location), -1, -1):
            if not (parts := self._at.get(location[:depth])):
                continue
            # An attribute only adds to an array, so it is the author of what no JSON has.
            for part in sorted(parts[:-3:-1], key=lambda part: part.kind == "setting" and depth < len(location)):
                if len(part.as_written(location)) == len(location):
                    return part
        return self._below.get(location)


def written_body(resolved: Resolved) -> Written:
    """A plain call's body: the template, each <set>, the token limit and the parameters that have a value."""
    vendor, tree = resolved.vendor, resolved.body.tree if resolved.body else None
    body = Written(tree, whole=True)
    if not isinstance(tree, dict):
        return body
    if vendor.template and not vendor.template.element.source.shipped:
        body.credit(BodyPart(vendor.template))
        _restore_turn(vendor.template.tree, body)
    for edit in vendor.edits:
        in_force = edit.value and (not edit.under_template or value_at(tree, edit.location) is edit.value.tree)
        if edit.value and in_force and not edit.element.source.shipped:
            body.credit(BodyPart(edit.value, edit.location), edit.location)
    _add_limit(resolved, body)
    add_parameters(resolved, body, [element for layer in resolved.layers for element in layer.all("param")])
    return body


def _restore_turn(template: Any, body: Written) -> None:
    """The conversation takes the place of the template's user turn, which is checked all the same."""
    place = hole_location(body.tree, "messages") or ()
    turns, turn = value_at(body.tree, place[:-1]), value_at(template, place)
    if isinstance(turns, list) and isinstance(turn, dict) and all(isinstance(step, str) for step in place[:-1]):
        body.tree = with_value(body.tree, place[:-1], [turn if each == "%messages%" else each for each in turns])


def _add_limit(resolved: Resolved, body: Written) -> None:
    vendor, limit = resolved.vendor, default_max_tokens(resolved)
    requests = [request for layer in resolved.layers for request in layer.all("request")]
    for place in (vendor.limit_at, *vendor.limit_also):
        if value_at(body.tree, place) != "%maxtokens%":
            continue
        body.tree = with_value(body.tree, place, limit)
        if resolved.llm and limit < _TINY_CAP and limit == int(resolved.setting("maxtokensperrequest") or 0):
            body.credit(Setting(resolved.llm, "maxtokensperrequest", "maxtokensperrequest"), place)
        elif place == vendor.limit_at and requests and (element := requests[-1].find("maxtokens")):
            body.credit(Setting(element, "at", "at"), place)


def add_parameters(resolved: Resolved, body: Written, given: list[Element], by_route: bool = False) -> None:
    """The values of a connection's own <param> elements are already in its definition, and a route's are not."""
    texts = {id(text.element): text for text in resolved.reading.texts}
    elements = {element.get("name"): element for element in given}
    draft = Draft(body.tree)
    body.tree = draft.tree
    for name, element in elements.items():
        param = resolved.vendor.params.get(name)
        patch = param and param.filled(param.parse(element.get("value")) if by_route else param.value)
        if not isinstance(patch, dict):
            continue
        text = texts.get(id(element))
        part = BodyPart(text) if text else Setting(element, "name", "value")
        for place, value in _fields(patch):
            old = value_at(body.tree, place)
            joined = old + value if isinstance(old, list) and isinstance(value, list) else value
            draft.owner_of(place)[place[-1]] = joined
            body.credit(part, place)


def _fields(patch: dict[str, Any], location: Location = ()) -> Iterator[tuple[Location, Any]]:
    for key, value in patch.items():
        if isinstance(value, dict) and value:
            yield from _fields(value, (*location, key))
        else:
            yield (*location, key), value
