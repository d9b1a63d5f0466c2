"""The body and the user's fragments, against the facts about the vendor's API and then against its request shape."""

from collections.abc import Hashable, Iterable
from typing import Any

from llmvendor.descriptor.jsonpath import path_text
from llmvendor.descriptor.tree import Element
from llmvendor.diagnostics.source import Span
from llmvendor.knowledge.facts import dossier
from llmvendor.knowledge.shapes import Api, Shape, api_named
from llmvendor.knowledge.validation import Fault, Validator
from llmvendor.lint.checks import header_facts, schemas
from llmvendor.lint.checks.body_part import BodyPart, Part, Written
from llmvendor.lint.checks.fact_conditions import Circumstances
from llmvendor.lint.checks.facts import FactCheck, Verdicts, own_facts
from llmvendor.lint.checks.field_rules import UNKNOWN_FIELD, UNSUPPORTED_FIELD, vendor_title
from llmvendor.lint.checks.shape_faults import Reporter
from llmvendor.lint.checks.template import TemplateVerdict
from llmvendor.lowering.body import MISSING, hole_location, value_at
from llmvendor.lowering.build import model_in_url
from llmvendor.lowering.request_rules import PATCHES
from llmvendor.lowering.resolve import Resolved
from llmvendor.lowering.shipped import shipped, vendors_at
from llmvendor.plan.paths import Location
from llmvendor.plan.template import holes_in

# The fragment that has a list for each other one; "" is the body.
_PARENTS = dict.fromkeys(("plain", "user", "turn", "afterresults"), "") | {"tool": "tools"}
_PARENTS |= dict.fromkeys(("text", "image", "media", "toolresult", "toolerror"), "user")
_LISTS = {"": "messages", "user": "parts", "tools": "tools"}
_HOUSE_RULES = ("minlength", "maxlength", "pattern", "keys", "deprecated", "unsupported")
"""Servers that copy an API seldom copy these."""


def check(
    resolved: Resolved, body: Written, template: TemplateVerdict, reported: set[Span], settled: set[Location]
) -> None:
    """`reported` has the values that an earlier check found fault with, and `settled` the places in the body."""
    checker = _Checker(resolved, template, reported)
    header_facts.check(resolved, resolved.vendor.api.get("shape", ""), _known_as(resolved))
    if body:
        checker.check_body(body, settled)
    for text in resolved.reading.texts:
        element, part = text.element, BodyPart(text)
        if element.unreadable or element.name == "cachemark":  # A mark may go on the body or on a message.
            continue
        if element.name in PATCHES or (element.name == "param" and not _is_in_body(resolved, element)):
            checker.check_body(Written(text.tree).credit(part))
        elif element.name in _PARENTS and (element.name != "turn" or "items" in holes_in(text.tree)):
            checker.check_fragment(part, "" if element.get("as") == "message" else _PARENTS[element.name])
    for element in (remove for layer in resolved.layers for remove in layer.all("remove") if resolved.llm):
        checker.check_removal(element)


def _known_as(resolved: Resolved) -> str:
    """The shipped vendor whose knowledge applies. A user's vendor file may describe one that we know by its host."""
    vendor = resolved.vendor
    if vendor.about != resolved.base.about and resolved.url and resolved.on_vendor_host:
        shape = vendor.api.get("shape")
        return next((name for name in vendors_at(resolved.url.host) if shipped(name).api.get("shape") == shape), "")
    return vendor.name


def _is_in_body(resolved: Resolved, element: Element) -> bool:
    param = resolved.vendor.params.get(element.get("name"))
    return bool(param and "value" in element.attributes and param.filled(param.value) is not None)


def _without_echoes(faults: list[Fault]) -> list[Fault]:
    """An inner object that lacks one field and has strange ones is laid out wrongly, which is one mistake."""
    lacking = {fault.location for fault in faults if fault.kind in ("missing", "one_of")}
    first_strange = {fault.location[:-1]: fault for fault in reversed(faults) if fault.kind == "unknown"}

    def is_echo(fault: Fault) -> bool:
        if fault.kind == "unknown" and (owner := fault.location[:-1]):
            return owner in lacking and fault is not first_strange[owner]
        return fault.kind in ("missing", "one_of") and fault.location in first_strange

    return [fault for fault in faults if not is_echo(fault)]


def _is_filled_in(patch: Any, tree: Any, at: Location) -> bool:
    """The object has, in place of one of the patch's holes, a name or schema of its own: it waits for no call."""
    inner = value_at(patch, at)
    places = [hole_location(inner, hole) for hole in holes_in(inner) if hole != "strict"]
    return any(place and value_at(tree, (*at, *place)) is not MISSING for place in places)


class _Checker:
    def __init__(self, resolved: Resolved, template: TemplateVerdict, reported: set[Span]) -> None:
        self._resolved, self._vendor, self._template, self._reported = resolved, resolved.vendor, template, reported
        self._shape, self._own_facts = resolved.vendor.api.get("shape", ""), own_facts(resolved)
        self._name = _known_as(resolved)
        self._own_patches = [text.tree for text in resolved.reading.texts if text.element.name == "param"]
        self._notes = {id(text.tree): text.notes for text in resolved.reading.texts}
        self._item_shapes: dict[str, Shape] = {}

    def check_body(self, body: Written, settled: Iterable[Location] = ()) -> None:
        verdicts = Verdicts()
        verdicts.settled.update(settled)
        self._check_fields(body, (), body.tree, self._shape, verdicts)
        for location, value, shape in list(verdicts.nested):
            self._check_fields(body, location, value, shape, verdicts)
        if body.whole and self._template.usable:
            known = dossier(self._shape, self._name)
            schemas.check(self._resolved, body, verdicts, not (known.lenient or self._is_borrowed(self._shape)))

    def _check_fields(self, body: Written, at: Location, tree: Any, shape: str, verdicts: Verdicts) -> None:
        """`tree` is the body, or an object `at` a place in it that holds fields of another API."""
        if not isinstance(tree, dict):
            return
        known = dossier(shape, self._name)
        own = [] if at else self._own_facts
        around = Circumstances(self._resolved, tree, [] if at else self._own_patches)
        FactCheck(self._resolved, body, at, tree, around).apply(own, known, verdicts)
        in_beta = around.has_header(known.betaheader or self._vendor.api.get("betaheader", ""))
        if not (api := api_named((in_beta and known.beta) or known.request or shape)):
            return
        faults = [
            fault for fault in self._faults(api, shape, tree, at) if not verdicts.cover(fault.location, fault.kind)
        ]
        if not faults:
            return
        # Only the help for an unknown field uses the accepted ones.
        facts = [*own, *known.facts] if any(fault.kind == "unknown" for fault in faults) else []
        accepted = [(*at, *route) for fact in facts if fact.get("is") == "accepted" for route in fact.plain_routes]
        reporter = Reporter(self._resolved, api, body.tree, self._strictness(shape, in_beta), accepted)
        gated = self._gated(known.beta, shape, tree, at, faults) if self._is_closed(shape) and not in_beta else set()
        faults = _without_echoes(faults)
        named = gated & verdicts.holders()  # A fact has named the very header.
        for fault in faults:
            if fault.location in named or not (part := self._author(body, fault)):
                continue
            if fault.location in gated:
                message = f'{vendor_title(self._resolved)} takes "{path_text(fault.location)}" only in a beta'
                help = f"name the beta in the header {known.betaheader}"
                span = part.key_span(fault.location) if fault.kind == "unknown" else part.span(fault.location)
                self._resolved.findings.add(UNSUPPORTED_FIELD, span, message, help)
            elif fault.kind not in ("missing", "one_of"):
                reporter.report(fault, part)
            elif (fault := self._still_missing(fault, body, part, at, verdicts)).names:
                reporter.report(
                    fault,
                    part,
                    certain=not (self._a_call_may_add(fault, body) or (fault.location and self._is_borrowed(shape))),
                )

    def _faults(self, api: Api, shape: str, tree: Any, at: Location) -> list[Fault]:
        host, borrowed = dossier(shape, self._name).host, self._is_borrowed(shape)
        faults = self._validated(api, tree, api.request, at, host)
        if dossier(shape, self._name).lenient:  # These read null as a field left out, whatever their SDKs say.
            faults = [
                fault
                for fault in faults
                if fault.kind != "type" or value_at(tree, fault.location[len(at) :]) is not None
            ]
        return [fault for fault in faults if not (borrowed and fault.kind in _HOUSE_RULES)]

    def _validated(self, api: Api, tree: Any, shape: Shape, at: Location = (), host: str = "") -> list[Fault]:
        snake_case = "snakecase" in self._vendor.api
        notes: dict[Hashable, list[Fault]] = self._notes.get(id(tree), {})
        if (question := (id(api), shape, at, host, snake_case)) not in notes:  # An Api lives as long as the process.
            notes[question] = Validator(api, snake_case, host).faults(tree, shape, at)
        return notes[question]

    def _is_borrowed(self, shape: str) -> bool:
        """The vendor only copies the API that the shape describes."""
        known = dossier(shape, self._name)
        return not (known.request or known.unknown or "closed" in self._vendor.api)

    def _gated(self, beta: str, shape: str, tree: Any, at: Location, faults: list[Fault]) -> set[Location]:
        """The places whose fault a beta header would mend."""
        places = {fault.location for fault in faults if fault.kind in ("unknown", "values")}
        api = api_named(beta) if places else None
        return places - {fault.location for fault in self._faults(api, shape, tree, at)} if api else set()

    def _author(self, body: Written, fault: Fault) -> Part | None:
        """Whose fault it is, unless that is no fault or is reported in other words."""
        part = body.part_at(fault.location)
        if not part or (part.kind == "requesttemplate" and not self._template.usable):
            return None
        is_limit = fault.location in (self._vendor.limit_at, *self._vendor.limit_also)
        if fault.kind == "deprecated" and is_limit:  # The vendor's file offers it.
            return None
        return None if fault.kind == "unknown" and part.span(fault.location) in self._reported else part

    def _is_closed(self, shape: str) -> bool:
        return self._strictness(shape, in_beta=False) == "error"

    def _strictness(self, shape: str, in_beta: bool) -> str:
        resolved, known = self._resolved, dossier(shape, self._name)
        closed = self._vendor.api.get("closed")
        if closed is not None:
            strictness = "error" if closed in ("true", "1") else ""
        else:
            strictness = known.unknown or ("below" if known.request else "")
        if not resolved.on_vendor_host:
            return ""
        # A beta may have fields that no SDK has yet.
        return "warning" if in_beta and strictness == "error" else strictness

    def _still_missing(self, fault: Fault, body: Written, part: Part, at: Location, verdicts: Verdicts) -> Fault:
        names = tuple(name for name in fault.names if not verdicts.cover((*fault.location, name)))
        if not body.whole:  # The top of a patch merges with the rest of the body, which may have what it lacks.
            names = names if part.kind in PATCHES and len(fault.location) > 1 else ()
        elif fault.location == at and (at or part.kind != "requesttemplate" or not self._template.has_prompt):
            names = ()
        elif not fault.location:
            edited = {edit.location[0] for edit in self._vendor.edits}
            in_url = "model" if model_in_url(self._resolved) else ""
            names = tuple(name for name in names if name not in edited and name != in_url)
        return Fault(fault.kind, fault.location, names)

    def _a_call_may_add(self, fault: Fault, body: Written) -> bool:
        patches = [
            *map(self._vendor.fragments.tree, PATCHES),
            *(each.patch.tree() for each in self._vendor.params.values()),
        ]
        if not dossier(self._shape, self._name).lenient:  # The lenient take less than their SDKs ask for.
            patches = [patch for patch in patches if not _is_filled_in(patch, body.tree, fault.location)]
        return all(isinstance(step, str) for step in fault.location) and all(
            any(value_at(patch, (*fault.location, name)) is not MISSING for patch in patches) for name in fault.names
        )

    def _api(self) -> Api | None:
        return api_named(dossier(self._shape, self._name).request or self._shape)

    def check_removal(self, element: Element) -> None:
        name, body, api = element.get("at"), self._resolved.body, self._api()
        needed = api and any(name in record.required for record in api.records(api.request))
        facts = dossier(self._shape, self._name).facts
        needed = needed or any(fact.get("is") == "required" and fact.get("at") == name for fact in facts)
        still_prompted = body and {"input", "messages"} & set(holes_in(body.tree))
        in_url = name == "model" and model_in_url(self._resolved)
        if needed and self._is_closed(self._shape) and still_prompted and not in_url:
            message = f'{vendor_title(self._resolved)} needs "{name}"'
            self._resolved.findings.add(UNKNOWN_FIELD, element.value_span("at"), message, "do not remove it")

    def check_fragment(self, part: BodyPart, parent: str) -> None:
        if not (api := self._api()):
            return
        in_beta = self._vendor.api.get("betaheader") in self._vendor.headers
        reporter = Reporter(self._resolved, api, part.tree, "" if in_beta else self._strictness(self._shape, False), [])
        if parent not in self._item_shapes:
            self._item_shapes[parent] = self._item_shape(api, parent)
        for fault in _without_echoes(self._validated(api, part.tree, self._item_shapes[parent])):
            reporter.report(fault, part)

    def _item_shape(self, api: Api, parent: str) -> Shape:
        body = self._resolved.body
        location = hole_location(self._vendor.fragments.tree(parent) if parent else body and body.tree, _LISTS[parent])
        shape = self._item_shape(api, "") if parent == "user" else api.request
        for step in location or ():
            shape = api.step(shape, step) or ()
        return shape if location else ()
