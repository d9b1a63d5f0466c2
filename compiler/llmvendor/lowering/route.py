"""Resolves a <route> to the plain connections that it can reach, and builds its plan."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from llmvendor.descriptor.structure import DUPLICATE, MISSING_PART, UNKNOWN_NAME
from llmvendor.descriptor.tree import Element
from llmvendor.descriptor.xml import TOO_LARGE
from llmvendor.diagnostics.findings import Findings
from llmvendor.diagnostics.rule import Rule
from llmvendor.lowering.build import default_model, fixed_model, needs_model, sealed
from llmvendor.lowering.limits import build_limits
from llmvendor.lowering.models import know_model, pin_model
from llmvendor.lowering.models_in_use import models_in_use
from llmvendor.lowering.prices import list_prices, prices_of
from llmvendor.lowering.resolve import Resolved
from llmvendor.plan.formats import PLAN_FORMAT
from llmvendor.plan.models import Model
from llmvendor.plan.route import OUTAGES, Failure, Member, RoutePlan
from llmvendor.plan.types import Plan
from llmvendor.plan.values import MAX_SECONDS
from llmvendor.support.spelling import closest, did_you_mean, some_of

MAX_DEPTH = 16
MAX_MEMBERS = 1000
_DEFAULT_COOLDOWN = 30.0
_MOST_GUESSES = 50
_SILENT_MEMBERS = 3
"""A route with no timeout has time for this many members that never answer."""
ROUTE_ATTRIBUTES = ("name", "schemaversion", "timeout", "firsttokentimeout", "retries", "needs")
_Values = dict[str, dict[str, Element]]
"""By connection and name, each <param> by which a route gives it a value."""

ROUTE_MEMBER = Rule(
    "route-member",
    "error",
    """Each member of a route is another connection or route of the same document, with a model that it lists. A
    route cannot lead back to itself.""",
    '<psySpec>\n  <llm name="claude" apikeyref="ANTHROPIC_API_KEY">\n'
    '    <llmvendor type="anthropic"><models><model name="claude-sonnet-5-6"/></models></llmvendor>\n  </llm>\n'
    '  <llm name="chat"><route><use llm="«cluade¦claude»"/></route></llm>\n</psySpec>',
)


class ResolvedMember(Struct, frozen=True):
    member: Member
    resolved: Resolved
    element: Element
    """The route's own <use> or <fallback> that leads to it."""
    is_entry: bool
    """The element names it, or a route that has it in its pool."""


class ResolvedRoute(Struct):
    llm: Element
    members: list[ResolvedMember]
    complete: bool
    """It has a pool, and every member was found and is sound."""
    depth: int = 1
    """How many routes deep it is, itself included."""
    values: _Values = {}

    def params(self) -> list[Element]:
        return [param for route in self.llm.all("route") for param in route.all("param")]


class RouteResolver:
    """For one document. `names` has every <llm> of it, also those that could not be resolved."""

    def __init__(
        self, routes: Mapping[str, Element], connections: Mapping[str, Resolved], names: list[str], findings: Findings
    ) -> None:
        self._routes, self._connections, self._names, self._findings = routes, connections, names, findings
        self._resolved: dict[str, ResolvedRoute] = {}
        self._guesses = 0

    def resolve(self, name: str, outer: tuple[str, ...] = ()) -> ResolvedRoute:
        if name not in self._resolved:
            self._resolved[name] = self._flatten(self._routes[name], (*outer, name))
        return self._resolved[name]

    def _flatten(self, llm: Element, chain: tuple[str, ...]) -> ResolvedRoute:
        self._check_attributes(llm)
        route = llm.all("route")[0]
        cooldown = route.number("cooldown") or _DEFAULT_COOLDOWN
        complete = all(element.intact for element in route.walk())
        if complete and not route.find("use"):
            self._findings.add(MISSING_PART, route.span(), "<route> has no <use>", 'add <use llm="…"/>')
            complete = False
        members: dict[tuple[str, str | None], ResolvedMember] = {}
        written: set[tuple[str, str | None]] = set()
        tiers = 1
        entries = [*route.all("use"), *route.all("fallback")]
        for element in entries:
            reached = self._reach(element, cooldown, chain)
            complete = complete and bool(reached)
            target = element.get("llm")
            if (key := (target, reached[0][0].model if reached else element.get("model"))) in written:
                message, help = f"{target} is in the route twice", "remove one, or give this one another model"
                self._findings.add(DUPLICATE, element.value_span("llm"), message, help)
            written.add(key)
            for member, resolved in reached:
                placed = _placed(member, element, tiers)
                identity = placed.connection, placed.model
                first = members.get(identity)
                members[identity] = (
                    _merged(first, placed) if first else ResolvedMember(placed, resolved, element, not member.tier)
                )
            tiers += max((member.tier for member, _ in reached), default=0) + (element.name == "fallback")
            if len(members) > MAX_MEMBERS:
                message = f"the route has more than {MAX_MEMBERS} members"
                self._findings.add(TOO_LARGE, element.value_span("llm"), message, "split it")
                return ResolvedRoute(llm, [], False)
        ordered = sorted(members.values(), key=lambda each: each.member.tier)
        if not complete:
            return ResolvedRoute(llm, ordered, False)
        depth = 1 + max(self._known_depth(element.get("llm")) for element in entries)
        return ResolvedRoute(llm, ordered, True, depth, self._values(route, entries))

    def _values(self, route: Element, entries: list[Element]) -> _Values:
        """An outer route's value wins. A connection has one plan in a route, so it can have only one set of values."""
        own = {param.get("name"): param for param in route.all("param") if "value" in param.attributes}
        values: _Values = {}
        for element in entries:
            name = element.get("llm")
            inner = self._resolved[name].values if name in self._resolved else {name: {}}
            for connection, given in inner.items():
                if _texts(values.setdefault(connection, given | own)) != _texts(given | own):
                    message = f"the route reaches {connection} twice, with different values for its parameters"
                    help = "give the values on this route, or use a second connection"
                    self._findings.add(ROUTE_MEMBER, element.value_span("llm"), message, help)
        return values

    def _known_depth(self, name: str) -> int:
        """0 for a connection. A route that is not yet resolved counts its own inner routes when it is."""
        return self._resolved[name].depth if name in self._resolved else int(name in self._routes)

    def _check_attributes(self, llm: Element) -> None:
        for name in llm.attributes:
            if name not in ROUTE_ATTRIBUTES and ":" not in name and name != "xmlns":
                help = "move it to the members"
                if name.startswith(("cost", "budget")):
                    help += '; those that give the same budget="NAME" share one ceiling'
                self._findings.add(UNKNOWN_NAME, llm.name_span(name), f"a route has no attribute {name}", help)

    def _reach(self, element: Element, cooldown: float, chain: tuple[str, ...]) -> list[tuple[Member, Resolved]]:
        """What a <use> or <fallback> names, as if that were a route of its own. Nothing, if it has a mistake."""
        name, span, add = element.get("llm"), element.value_span("llm"), self._findings.add
        if resolved := self._connections.get(name):
            if not self._has_model(element, resolved):
                return []
            model = element.get("model") or default_model(resolved)
            timeout = resolved.llm.number("timeout") if resolved.llm else None
            return [(Member(name, model, 0, 1.0, cooldown, (), timeout), _with_model(resolved, model))]
        if name in chain:
            cycle = " -> ".join((*chain[chain.index(name) :], name))
            add(ROUTE_MEMBER, span, f"the route leads back to itself, in a cycle: {cycle}", "remove this member")
        elif name in self._routes and "model" in element.attributes:
            add(ROUTE_MEMBER, element.name_span("model"), f"{name} is a route, which has no model", "remove model")
        elif name in self._routes and len(chain) + self._known_depth(name) > MAX_DEPTH:
            add(TOO_LARGE, span, f"routes nest more than {MAX_DEPTH} deep", "name the connections themselves")
        elif name in self._routes:
            return _as_part(self.resolve(name, chain))
        elif name not in self._names:
            meant = self._guess(name, (other for other in self._names if other not in chain))
            others = some_of(other for other in self._names if other not in chain)
            help = did_you_mean(meant, f"define it here or in an <include>; there are: {others or 'none'}")
            add(ROUTE_MEMBER, span, f"the document has no connection named {name}", help, guess=meant)
        return []

    def _guess(self, word: str, choices: Iterable[str]) -> str | None:
        """Each guess compares every choice, so only a document's first mistakes get one."""
        self._guesses += 1
        return closest(word, choices) if self._guesses <= _MOST_GUESSES else None

    def _has_model(self, element: Element, resolved: Resolved) -> bool:
        name, model, listed = element.get("llm"), element.get("model"), resolved.models
        if resolved.lost("models", "model", "default") or element.lost("model"):
            return False
        if model and not listed and (fixed := _only_model(resolved)) and model not in (fixed, default_model(resolved)):
            help = f"remove model, or write %model% in {name} in place of {fixed}"
            self._findings.add(ROUTE_MEMBER, element.value_span("model"), f"{name} always calls {fixed}", help)
            return False
        if model and listed and model not in listed:
            meant = self._guess(model, listed)
            help = did_you_mean(meant, f"list it in {name}, or choose one of {some_of(listed)}")
            self._findings.add(ROUTE_MEMBER, element.value_span("model"), f"{name} has no model {model}", help)
            return False
        if not model and not default_model(resolved) and needs_model(resolved):
            help = f'add model="…" here, or give {name} a default model'
            self._findings.add(ROUTE_MEMBER, element.value_span("llm"), f"{name} has no default model", help)
            return False
        return True


def _texts(params: dict[str, Element]) -> dict[str, str]:
    return {name: param.get("value") for name, param in params.items()}


def _only_model(resolved: Resolved) -> str | None:
    """Of a connection that lists none: the one that its body or its URL names, leaving a route no choice."""
    return fixed_model(resolved) or (None if needs_model(resolved) else next(iter(models_in_use(resolved)), None))


def _with_model(resolved: Resolved, model: str | None) -> Resolved:
    """A connection that takes any model, as if it listed the one that the route gives it."""
    if resolved.models or not model:
        return resolved
    vendor = resolved.vendor
    known = know_model(model, vendor, resolved.on_vendor_host)
    pins = pin_model(known, list_prices(prices_of(vendor).find(model), vendor, resolved.url))
    return replace(resolved, known={model: known}, models={model: pins})


def _as_part(inner: ResolvedRoute) -> list[tuple[Member, Resolved]]:
    """A route's members inside another: its pool weighs 1 in all, and its timeout bounds each try."""
    pool = sum(each.member.weight for each in inner.members if not each.member.tier)
    bound = inner.llm.number("timeout")
    parts = []
    for each in inner.members if inner.complete else ():
        member = each.member
        weight = member.weight if member.tier else member.weight / pool
        timeout = min(filter(None, (member.timeout, bound)), default=None)
        parts.append((replace(member, weight=weight, timeout=timeout), each.resolved))
    return parts


def _placed(member: Member, element: Element, next_tier: int) -> Member:
    if element.name == "use" and member.tier:
        return replace(member, tier=next_tier + member.tier - 1)
    if element.name == "use":
        return replace(member, weight=member.weight * (element.number("weight") or 1))
    on = member.on if member.tier else cast(tuple[Failure, ...], element.words("on")) or OUTAGES
    return replace(member, tier=next_tier + member.tier, on=tuple(sorted(set(on))))


def _merged(first: ResolvedMember, again: Member) -> ResolvedMember:
    """Two inner routes may share a connection. It takes the earlier place, and applies whenever either would."""
    earlier = min(first.member, again, key=lambda member: member.tier)
    on = tuple(sorted({*first.member.on, *again.on})) if earlier.tier else ()
    return replace(first, member=replace(earlier, on=on))


def build_route(route: ResolvedRoute, plan_of: Callable[[str], Plan]) -> RoutePlan:
    members = tuple(each.member for each in route.members)
    given: dict[str, list[Model]] = {}
    for each in route.members:
        given.setdefault(each.member.connection, []).extend(each.resolved.models.values())
    plans = {name: _as_member(plan_of(name), given[name], _texts(route.values[name])) for name in sorted(given)}
    limits = build_limits(route.llm)
    if "timeout" not in route.llm.attributes:
        tries = sorted((plans[member.connection].limits.timeout for member in members), reverse=True)
        limits = replace(limits, timeout=min(MAX_SECONDS, max(limits.timeout, sum(tries[:_SILENT_MEMBERS]))))
    plan = RoutePlan(
        format=PLAN_FORMAT,
        hash="",
        name=route.llm.get("name"),
        vendor="route",
        provider="route",
        limits=limits,
        members=members,
        connections=tuple(plans.values()),
    )
    return sealed(plan)


def _as_member(plan: Plan, given: list[Model], values: dict[str, str]) -> Plan:
    """With the models and the values of parameters that the route gives it."""
    models = plan.models or tuple(given)
    params = [
        replace(param, value=param.parse(values[param.name])) if param.name in values else param
        for param in plan.request.params
    ]
    return sealed(replace(plan, models=models, request=replace(plan.request, params=tuple(params))))
