"""The body, against the vendor's request shape and what is known of its fields."""

from collections.abc import Iterator
from typing import Any

from msgspec import json

from llmvendor.descriptor.jsonpath import path_text
from llmvendor.descriptor.jsontext import JsonText
from llmvendor.descriptor.source import Span
from llmvendor.descriptor.tree import Element
from llmvendor.knowledge.shapes import Api, Fault, Shape, api_named, camel_case, out_of_range, synonyms
from llmvendor.lint.checks.template import FIGHTS_EXECUTOR
from llmvendor.lint.rule import Rule, closest, squashed
from llmvendor.lowering.body import hole_location, value_at, with_value
from llmvendor.lowering.build import default_max_tokens, fixed_model
from llmvendor.lowering.request_rules import PATCHES
from llmvendor.lowering.resolve import Resolved
from llmvendor.lowering.shipped import fits
from llmvendor.plan.template import holes_in
from llmvendor.plan.types import Each, Location, Route

_BODY = '<requesttemplate>{"model": "%model%", "messages": "%messages%", @}</requesttemplate>'
UNKNOWN_FIELD = Rule(
    "unknown-field",
    "error",
    """The body has a field that the vendor's API lacks, or lacks one that it needs. On a server that we do not know,
    only a likely slip is reported, as a warning.""",
    _BODY.replace("@", '"«max_output_tokens¦max_completion_tokens»": 100'),
    optional=True,
)
FIELD_VALUE = Rule(
    "field-value",
    "error",
    "A field's value has the wrong type, is out of range, or is not one of those allowed.",
    _BODY.replace("@", '"seed": «"7"¦7»'),
    optional=True,
)
UNSUPPORTED_FIELD = Rule(
    "unsupported-field",
    "error",
    """The field exists in the dialect, but this vendor or model refuses or ignores it. One that is only deprecated,
    or that some models refuse, is a warning.""",
    '<llmvendor extends="deepseek">\n  <set at="«max_completion_tokens¦max_tokens»">200</set>\n</llmvendor>',
    optional=True,
)

_WORDS = {"integer": "a whole number", "boolean": "true or false", "array": "an array", "object": "an object"}
_PARENTS = {
    "plain": "",
    "user": "",
    "turn": "",
    "afterresults": "",
    "text": "user",
    "image": "user",
    "toolresult": "user",
    "toolerror": "user",
    "tool": "tools",
}


class _Part:
    """Some JSON of the user's, and where it goes in the body."""

    def __init__(self, text: JsonText, at: Location = ()) -> None:
        self.text, self._at = text, at
        self.tree = with_value({}, at, text.tree) if at else text.tree

    def span(self, location: Location) -> Span:
        return self.text.span(location[len(self._at) :])

    def key_span(self, location: Location) -> Span:
        if not self._at or len(location) > len(self._at):
            return self.text.key_span(location[len(self._at) :])
        start = self.text.element.get("at").find(str(location[-1]))
        return self.text.element.value_span("at", start, start + len(str(location[-1])))


def check(resolved: Resolved) -> None:
    vendor = resolved.vendor
    if not (api := api_named(vendor.api.get("shape", ""))):
        return
    checker = _Checker(resolved, api)
    places = {id(edit.value): edit.location for edit in vendor.edits}
    for text in resolved.reading.texts:
        kind = text.element.name
        if kind in resolved.reading.damaged or (kind == "requesttemplate" and text is not vendor.template):
            continue
        if kind in ("requesttemplate", "param", *PATCHES) or id(text) in places:
            checker.check_body_part(_Part(text, places.get(id(text), ())), kind == "requesttemplate")
        elif kind in _PARENTS and (kind != "turn" or "items" in holes_in(text.tree)):
            checker.check_fragment(_Part(text), "" if text.element.get("as") == "message" else _PARENTS[kind])
    for layer in resolved.layers:
        for element in layer.all("param"):
            param = vendor.params.get(element.get("name"))
            if param and param.value is not None and (place := hole_location(param.patch.tree(), "value")):
                checker.check_param(element, with_value({}, place, param.value))
        if (request := layer.find("request")) and (limit := request.find("maxtokens")) and vendor.limit_at:
            checker.check_place(limit, vendor.limit_at)


def _matches(tree: Any, route: Route, snake_case: bool, location: Location = ()) -> Iterator[tuple[Location, Any]]:
    if not route:
        yield location, tree
    elif isinstance(tree, list) or (isinstance(tree, dict) and (snake_case or route[0] in tree)):
        for step, item in tree.items() if isinstance(tree, dict) else enumerate(tree):
            name = camel_case(step) if snake_case and isinstance(step, str) else step
            if name == route[0] or (isinstance(route[0], Each) and isinstance(step, int)):
                yield from _matches(item, route[1:], snake_case, (*location, step))


class _Checker:
    def __init__(self, resolved: Resolved, api: Api) -> None:
        self._resolved, self._api, self._add = resolved, api, resolved.findings.add
        vendor = self._vendor = resolved.vendor
        self._title = vendor.about.get("title", "the vendor") if resolved.at_home else "this API"
        self._snake_case = "snakecase" in vendor.api
        self._closed = (
            resolved.at_home and "closed" in vendor.api and vendor.api.get("betaheader") not in vendor.headers
        )
        self._settled: set[Location] = set()
        """Places that a fact has accepted or reported."""

    def check_body_part(self, part: _Part, whole: bool) -> None:
        self._settled = set()
        for location, value, fact in self._facts_on(part.tree):
            self._check_fact(fact, location, value, part.key_span(location), part.span(location), part)
        faults = list(self._api.faults(part.tree, self._api.request, (), self._snake_case))
        body = self._resolved.body
        explained = {fault.location[:-1] for fault in faults if fault.kind == "unknown"}
        for fault in faults:
            # The top of a patch merges with the rest of the body, which may have what it lacks.
            complete = whole or (part.text.element.name in PATCHES and len(fault.location) > 1)
            if fault.kind == "missing" and not (complete and fault.location not in explained):
                continue
            if fault.kind == "missing" and not fault.location and body:
                given = {edit.location[0] for edit in self._vendor.edits} | set(body.tree)
                absent = tuple(name for name in fault.expected if name not in given)
                fault = Fault("missing", (), absent if "prompt" not in self._resolved.reading.damaged else ())
            if (
                fault.expected
                and fault.location not in self._settled
                and fault.location != ((body and whole and body.limit_at) or None)
            ):
                self._report(fault, part)

    def check_fragment(self, part: _Part, parent: str) -> None:
        self._settled = set()
        shape = self._shape_of_hole(parent)
        faults = list(self._api.faults(part.tree, shape, (), self._snake_case))
        for fault in faults:
            if fault.kind != "missing" or all(other.kind != "unknown" for other in faults):
                self._report(fault, part)

    def _shape_of_hole(self, parent: str) -> Shape:
        """The shape of an item in the list that a fragment, or else the body, has a hole for."""
        body = self._resolved.body
        tree = self._vendor.fragment(parent) if parent else body and body.tree
        location = hole_location(tree, {"": "messages", "user": "parts", "tools": "tools"}[parent])
        shape = self._shape_of_hole("") if parent == "user" else self._api.request
        for step in location or ():
            shape = self._api.step(shape, step) or ()
        return shape if location else ()

    def check_param(self, element: Element, tree: Any) -> None:
        for location, value, fact in self._facts_on(tree):
            self._check_fact(fact, location, value, element.value_span("name"), element.value_span("value"), None)

    def check_place(self, element: Element, place: Location) -> None:
        for fault in self._api.faults(with_value({}, place, 1024), self._api.request, (), self._snake_case):
            if fault.kind in ("unknown", "type") and self._closed:
                meant = closest(str(fault.location[-1]), fault.expected)
                help = f"did you mean {meant}?" if meant else "name the field that limits output tokens"
                self._add(
                    UNKNOWN_FIELD,
                    element.value_span("at"),
                    f"{path_text(place)} is not a token limit of {self._title}",
                    help,
                )

    def _facts_on(self, tree: Any) -> Iterator[tuple[Location, Any, Element]]:
        """The most particular facts come first."""
        resolved = self._resolved
        for fact in reversed(self._vendor.field_facts):
            for route in fact.routes:
                for location, value in _matches(tree, route, self._snake_case) if route else ():
                    patterns = fact.element.words("models")
                    models = [*resolved.models, fixed_model(resolved) or ""]
                    if patterns and not (
                        resolved.at_home and any(fits(name, each) for name in models for each in patterns)
                    ):
                        continue
                    header, _, wanted = fact.element.get("header").partition(":")
                    if not header or (
                        (sent := self._vendor.headers.get(header)) and sent.get("value") == wanted.strip()
                    ):
                        yield location, value, fact.element

    def _check_fact(
        self, fact: Element, location: Location, value: Any, key: Span, span: Span, part: _Part | None
    ) -> None:
        treatment, help, name = fact.get("is"), fact.get("help"), path_text(location)
        if holes_in(value) and treatment == "accepted":
            self._settled.add(location)
        if location in self._settled or (holes_in(value) and treatment not in ("ignored", "refused")):
            return
        spelt = value if isinstance(value, str) else json.encode(value).decode()
        least, most = (float(fact.get(bound)) if fact.get(bound) else None for bound in ("min", "max"))
        certain = self._resolved.at_home
        if fact.get("values") and (spelt in fact.words("values") or value is None):
            return
        if treatment == "unreadable":
            if part and part.text.element.name != "streaming":
                self._add(
                    FIGHTS_EXECUTOR,
                    key,
                    f'the template sets "{name}", which the executor cannot work with',
                    help,
                    certain=certain,
                )
        elif treatment in ("ignored", "refused", "deprecated"):
            verb = {"ignored": "ignores", "refused": "refuses", "deprecated": "may refuse"}[treatment]
            fix = help.removeprefix("write ") if help.removeprefix("write ").isidentifier() and part else None
            message = f'{self._title} {verb} "{name}"' + " on this model" * bool(fact.get("models"))
            self._add(UNSUPPORTED_FIELD, key, message, help, fix=fix, certain=certain and treatment != "deprecated")
        elif fact.get("values"):
            allowed = ", ".join(fact.words("values"))
            self._add(
                FIELD_VALUE,
                span,
                f'"{name}" cannot be {spelt}: it takes {allowed}',
                help or f"write one of {allowed}",
                certain=certain,
            )
        elif type(value) in (int, float) and out_of_range(value, least, most):
            self._add(FIELD_VALUE, span, f'"{name}" is out of range', _range_help(least, most), certain=certain)
        elif type(value) is int and fact.flag("belowlimit") and value >= (limit := default_max_tokens(self._resolved)):
            message = f'"{name}" must be less than the limit on output tokens, which is {limit}'
            self._add(
                FIELD_VALUE, span, message, f"lower it, or raise {path_text(self._vendor.limit_at)}", certain=certain
            )
        elif treatment == "accepted" and least is not None and type(value) not in (int, float):
            self._add(FIELD_VALUE, span, f'"{name}" must be a number', "write it without quotes")
        elif treatment != "accepted":
            return
        self._settled.add(location)

    def _report(self, fault: Fault, part: _Part) -> None:
        name, value = path_text(fault.location), value_at(part.tree, fault.location)
        span, at_home = part.span(fault.location), self._resolved.at_home
        if fault.kind == "unknown":
            self._report_unknown(fault, part)
        elif fault.kind == "missing":
            listed = " and ".join(f'"{field}"' for field in fault.expected)
            help = 'add "model": "%model%"' if "model" in fault.expected else f"add {listed}"
            self._add(
                UNKNOWN_FIELD, span, f"{name if fault.location else 'the body'} lacks {listed}", help, certain=at_home
            )
        elif fault.kind == "type":
            wanted = " or ".join(_WORDS.get(kind, f"a {kind}") for kind in fault.expected if kind != "null")
            unquoted = (
                isinstance(value, str) and {"number", "integer", "boolean"} & set(fault.expected) and _is_scalar(value)
            )
            help = f"write {value}, without quotes" if unquoted else f"write {wanted}"
            self._add(
                FIELD_VALUE,
                span,
                f'"{name}" must be {wanted}',
                help,
                fix=value if unquoted else None,
                certain=at_home or bool(unquoted),
            )
        elif fault.kind == "value":
            allowed = [str(each) for each in fault.expected]
            meant = closest(str(value), allowed)
            help = f"did you mean {meant}?" if meant else f"write one of {', '.join(allowed[:20])}"
            fix = f'"{meant}"' if meant and self._closed else None
            if at_home or meant or fault.location[-1] == "role":
                self._add(FIELD_VALUE, span, f'"{name}" cannot be {value}', help, fix=fix, certain=self._closed)
        else:
            self._add(FIELD_VALUE, span, f'"{name}" is out of range', _range_help(*fault.expected), certain=at_home)

    def _report_unknown(self, fault: Fault, part: _Part) -> None:
        key, parent = str(fault.location[-1]), fault.location[:-1]
        siblings = value_at(part.tree, parent)
        if self._resolved.findings.knows(str(siblings[key])):
            return
        accepted = [
            str(route[-1])
            for fact in self._vendor.field_facts
            if fact.element.get("is") == "accepted"
            for route in fact.routes
            if route[:-1] == parent
        ]
        free = [name for name in (*fault.expected, *accepted) if name not in siblings]
        meant = closest(key, free, 0.8 if self._closed else 0.85)
        homes = [home for name in (key, *synonyms(key)) for home in self._api.homes(name) if home != fault.location]
        limit_at = self._vendor.limit_at
        if limit_at and squashed(str(limit_at[-1])) in map(squashed, synonyms(key)):
            homes.insert(0, tuple(map(str, limit_at)))
        home = min(
            homes[:1] + [each for each in homes if each[:-1] == parent],
            key=lambda each: each[:-1] != parent,
            default=None,
        )
        if squashed(key) != squashed(meant or "") and home and (not meant or home == limit_at):
            meant = home[-1] if home[:-1] == parent else None
            help = f"{self._title} calls it {meant}" if meant else f"move it to {path_text(home)}"
            meant = meant if meant and ("max" in key.lower() or "stop" in key) else None
        else:
            help = (
                f"did you mean {meant}?"
                if meant
                else f"remove it; the fields here are {', '.join(fault.expected[:40])}"
            )
        foreign = home is not None and (
            (len(home) > 1 and not parent and self._vendor.api["shape"] != "openai-chat") or home == limit_at
        )
        if self._closed or meant or foreign:
            message = f'{self._title} has no field "{key}"' + (f" in {path_text(parent)}" if parent else "")
            fix = meant if self._closed and meant not in siblings else None
            self._add(UNKNOWN_FIELD, part.key_span(fault.location), message, help, fix=fix, certain=self._closed)


def _is_scalar(text: str) -> bool:
    return text in ("true", "false") or text.lstrip("-").replace(".", "", 1).isdecimal()


def _range_help(least: float | None, most: float | None) -> str:
    if least is not None and most is not None:
        return f"write a number from {least:g} to {most:g}"
    return f"write at least {least:g}" if least is not None else f"write at most {most:g}"
