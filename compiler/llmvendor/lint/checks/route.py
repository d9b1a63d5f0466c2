"""Routes that would not do their job on the day of the outage."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from math import inf

from msgspec.structs import replace

from llmvendor.descriptor.structure import BAD_VALUE
from llmvendor.descriptor.tree import Element
from llmvendor.diagnostics.findings import Findings
from llmvendor.diagnostics.rule import Rule
from llmvendor.lint.checks import limits, models, needs
from llmvendor.lint.checks.body_part import add_parameters, written_body
from llmvendor.lint.checks.call import CallCheck
from llmvendor.lowering.build import needs_model
from llmvendor.lowering.http import key_reference
from llmvendor.lowering.layer import report_repeats
from llmvendor.lowering.route import ROUTE_MEMBER, ResolvedMember, ResolvedRoute
from llmvendor.plan.models import Model


def _example(first: str, second: str, route: str, fallback: str = "") -> str:
    return f"""<psySpec>
  <llm name="claude" apikeyref="ANTHROPIC_API_KEY"{first}>
    <llmvendor type="anthropic"><models><model name="claude-sonnet-5-6"/></models></llmvendor>
  </llm>
  <llm name="gpt" apikeyref="OPENAI_API_KEY"{second}>
    <llmvendor type="openai"><models><model name="gpt-5.5"/></models></llmvendor>
  </llm>
  <llm name="chat"{route}>
    <route><use llm="claude"/><fallback llm="gpt"{fallback}/></route>
  </llm>
</psySpec>"""


USELESS_FALLBACK = Rule(
    "useless-fallback",
    "warning",
    """A fallback cannot help with what it is there for. Nothing reaches it; or it is for an overflow and its window is
    no larger; or it is for an outage and on the same host; or it is for an empty account and has the same key.""",
    _example("", "", "", '« on="cost_ceiling"¦»'),
)
UNCAPPED_FALLBACK = Rule(
    "uncapped-fallback",
    "warning",
    "A member has a cost ceiling and a fallback behind it has none, so an outage lifts the limit on spending.",
    _example(' costceiling="20"', '«¦ costceiling="20"»', ""),
)
ROUTE_TIMEOUT = Rule(
    "route-timeout",
    "warning",
    """The members' own timeouts use up the route's, so a member that stays silent leaves no time for those behind it.
    A member with no timeout of its own gets half of the time that is left.""",
    _example(' timeout="«60¦30»"', "", ' timeout="60"'),
)


class _Earlier:
    """What a fallback is compared with: the members of the tiers before its own."""

    def __init__(self) -> None:
        self.first_capped: ResolvedMember | None = None
        self.smallest_window = inf
        """0 if one is not known."""
        self.by_key: dict[str, ResolvedMember] = {}
        self.by_host: dict[str | None, ResolvedMember] = {}
        """Of those that are tried in an outage."""

    def add(self, member: ResolvedMember) -> None:
        if not self.first_capped and member.resolved.setting("costceiling"):
            self.first_capped = member
        self.smallest_window = min(self.smallest_window, _pins(member).window or 0)
        self.by_key[key_reference(member.resolved)] = member
        if _is_tried_in_outage(member):
            self.by_host[_host(member)] = member


def check(route: ResolvedRoute, calls: Mapping[str, CallCheck], findings: Findings) -> None:
    report_repeats(params := route.params(), "name", findings)
    for member in route.members:
        _check_params(params, member, findings)
        _check_needs(route, member, findings)
        _check_model(member, _sound_values(route, member), calls[member.member.connection])
    if not route.complete:
        return
    earlier = _Earlier()
    capped_tiers = {each.member.tier for each in route.members if each.resolved.setting("costceiling")}
    for tier, group in groupby(route.members, lambda each: each.member.tier):
        pool = list(group)
        # An inner route's own fallbacks are judged there.
        for member in (each for each in pool if tier and each.element.name == "fallback" and each.is_entry):
            if member is pool[0]:
                _check_use(pool, earlier, not capped_tiers <= {tier}, findings)
            _check_ceiling(member, earlier.first_capped, findings)
        for member in pool:
            earlier.add(member)
    _check_timeouts(route, findings)


def _check_params(params: list[Element], member: ResolvedMember, findings: Findings) -> None:
    name, declared = member.member.connection, member.resolved.vendor.params
    for element in params:
        param = declared.get(element.get("name"))
        if param is None and not member.resolved.lost("param"):
            message = f"the member {name} declares no parameter {element.get('name')}"
            help = f"declare it in {name} with <param>; it has: {', '.join(declared) or 'none'}"
            findings.add(ROUTE_MEMBER, element.value_span("name"), message, help)
        elif param and "value" in element.attributes and (wanted := param.fault(param.parse(element.get("value")))):
            message = f"for the member {name}, {param.name} must be {wanted}"
            findings.add(BAD_VALUE, element.value_span("value"), message, f"write {wanted}")


def _sound_values(route: ResolvedRoute, member: ResolvedMember) -> list[Element]:
    """Each <param> of this route, or of one inside it, that gives the member a value of the right kind."""
    given, declared = route.values.get(member.member.connection, {}), member.resolved.vendor.params
    known = ((element, declared[name]) for name, element in given.items() if name in declared)
    return [element for element, param in known if not param.fault(param.parse(element.get("value")))]


def _check_needs(route: ResolvedRoute, member: ResolvedMember, findings: Findings) -> None:
    element, name, model = member.element, member.member.connection, member.member.model
    needed = route.llm.words("needs")
    for lack in needs.lacking(needed, member.resolved, written_body(member.resolved), model) if needed else ():
        message = f"the route needs {lack.ability}, but in {name}, {lack.reason}"
        help = f'choose a member that has it, or correct our table with has="{lack.ability}" on the <model>'
        findings.add(needs.UNMET_NEED, element.value_span("llm"), message, help, certain=lack.certain)


def _check_model(member: ResolvedMember, values: list[Element], call: CallCheck) -> None:
    """What the route adds to a connection: a model where that lists none, and values for its parameters."""
    element, resolved = member.element, member.resolved
    if not (known := resolved.known.get(member.member.model or "")) or not call.endpoint.fits_family:
        return
    span = element.value_span("model" if "model" in element.attributes else "llm")
    is_new = "model" in element.attributes and not resolved.vendor.models and needs_model(replace(resolved, models={}))
    if not is_new:
        models.check_retirement(resolved, known, span)
    elif not models.check_model(resolved, known, span, call.endpoint.sound, set()):
        return
    if not (is_new or values):
        return
    called = replace(resolved, known={known.name: known}, models={known.name: _pins(member)})
    if isinstance((body := written_body(called)).tree, dict):
        add_parameters(called, body, values, by_route=True)
        call.run(called, body, [known])
    if is_new:
        limits.check_token_limit(called)


def _pins(member: ResolvedMember) -> Model:
    return member.resolved.models.get(member.member.model or "") or Model("")


def _host(member: ResolvedMember) -> str | None:
    return member.resolved.url.host if member.resolved.url else None


def _is_tried_in_outage(member: ResolvedMember) -> bool:
    return not member.member.tier or "unavailable" in member.member.on


def _check_use(pool: list[ResolvedMember], earlier: _Earlier, another_is_capped: bool, findings: Findings) -> None:
    element = pool[0].element
    span = element.value_span("on") if "on" in element.attributes else element.value_span("llm")
    if problem := next(_futilities(pool, earlier, another_is_capped), None):
        findings.add(USELESS_FALLBACK, span, *problem)


def _futilities(pool: list[ResolvedMember], earlier: _Earlier, another_is_capped: bool) -> Iterator[tuple[str, str]]:
    """Each reason that a fallback, which may be a pool, cannot help; and what to do about it."""
    name, on = pool[0].element.get("llm"), set(pool[0].member.on)
    if on == {"cost_ceiling"} and not another_is_capped:
        yield f"nothing reaches {name}: no other member has a costceiling", "add a costceiling, or change on"
    windows, smallest = [_pins(member).window or 0 for member in pool], earlier.smallest_window
    if "context_overflow" in on and all(windows) and (largest := max(windows)) <= smallest:
        message = f"{name} is for an overflow, but its window of {largest} tokens is no larger than {smallest}"
        yield message, "choose a model with a larger window"
    hosts, keys = earlier.by_host, earlier.by_key
    if "unavailable" in on and all(_host(member) and _host(member) in hosts for member in pool):
        host = _host(pool[0])
        message = f"{name} is on the same host as {hosts[host].member.connection}, so an outage of {host} stops both"
        yield message, 'choose another vendor or region; for a busy model, write on="rate_limited"'
    if "quota" in on and all((key := key_reference(member.resolved)) and key in keys for member in pool):
        other = keys[key_reference(pool[0].resolved)].member.connection
        message = f"{name} has the same key as {other}, so an empty account stops both"
        yield message, "give it another account's key, or list the other failures in on"


def _check_ceiling(member: ResolvedMember, capped: ResolvedMember | None, findings: Findings) -> None:
    prices = _pins(member).prices
    free = prices and not any(price.input or price.output for price in prices)
    if capped and not free and not member.resolved.setting("costceiling") and not member.resolved.lost("costceiling"):
        name, lacks = member.member.connection, "costceiling" if prices else "costceiling and no price"
        message = f"{capped.member.connection} has a costceiling, but its fallback {name} has no {lacks}"
        help = f"give {name} a costceiling, or its model the price 0 if it is free"
        findings.add(UNCAPPED_FALLBACK, member.element.value_span("llm"), message, help)


def _check_timeouts(route: ResolvedRoute, findings: Findings) -> None:
    if (timeout := route.llm.number("timeout")) is None:
        return
    in_outage = list(filter(_is_tried_in_outage, route.members))
    spent = 0.0
    for _, group in groupby(in_outage, lambda each: each.member.tier):
        tier = list(group)
        slowest = max(tier, key=lambda each: each.member.timeout or 0)
        spent += slowest.member.timeout or 0
        if spent >= timeout and (len(tier) > 1 or tier[0] is not in_outage[-1]):
            name = slowest.member.connection
            message = f"if {name} stays silent, the route's timeout of {timeout:g} s leaves no time for another member"
            help = f"lower or remove the timeout of {name}, or raise the route's above {spent:g}"
            findings.add(ROUTE_TIMEOUT, slowest.element.value_span("llm"), message, help)
            return
