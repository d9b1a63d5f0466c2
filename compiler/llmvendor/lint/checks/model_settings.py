"""The settings in a request, against what each model takes."""

from collections.abc import Iterator
from functools import cache
from typing import Any, get_args

from msgspec import Struct

from llmvendor.descriptor.jsonpath import path_text
from llmvendor.descriptor.structure import BAD_VALUE
from llmvendor.knowledge.claims import Term, in_words, route_at, routes, terms_of
from llmvendor.lint.checks.body_part import Part, Written
from llmvendor.lint.checks.field_rules import FIELD_VALUE, UNSUPPORTED_FIELD
from llmvendor.lowering.models import KnownModel
from llmvendor.lowering.models_in_use import models_in_use
from llmvendor.lowering.resolve import Resolved
from llmvendor.plan.models import Ability
from llmvendor.plan.paths import Location
from llmvendor.plan.template import holes_in
from llmvendor.support.spelling import closest, did_you_mean, squashed


class Given(Struct, frozen=True):
    location: Location
    value: Any


class Settings:
    """What a connection's plain call sets, by the names that the table of models uses."""

    def __init__(self, resolved: Resolved, body: Written) -> None:
        self.route = route_at(resolved.url.path) if resolved.url else ""
        self.given: dict[str, Given] = {}
        fields = set(map(squashed, body.tree)) if isinstance(body.tree, dict) else set()
        for setting, place, steps in _places(self.route) if self.route else ():
            for given in _at(body.tree, steps) if steps[0] in fields else ():
                if place.holds(given.value) and (isinstance(given.value, dict | list) or not holes_in(given.value)):
                    self.given.setdefault(setting, given)

    def hold(self, terms: tuple[Term, ...], model: KnownModel) -> bool:
        return all(term.holds(self._value(term.setting, model)) for term in terms)

    def _value(self, setting: str, model: KnownModel | None = None) -> Any:
        if setting == "route":
            return self.route
        if setting == "reasoning" and model:
            return self._reasons(model)
        return self.given[setting].value if setting in self.given else None

    def _reasons(self, model: KnownModel) -> bool:
        asked = self._value("thinking") or self._value("effort")
        if asked is None or model.facts.reasoning == "always":
            return model.facts.reasoning in ("always", "by default")
        return asked not in ("none", "disabled")


@cache
def _places(route: str) -> list[tuple[str, Term, list[str]]]:
    """Each place where a body may have a setting, with the squashed steps to it."""
    terms = [(setting, terms_of(each)[0]) for setting, places in routes()[route].settings.items() for each in places]
    return [(setting, term, squashed(term.setting).split(".")) for setting, term in terms]


def _at(tree: Any, steps: list[str], location: Location = ()) -> Iterator[Given]:
    """Names are compared in any style, as some APIs take both camelCase and snake_case."""
    if not steps:
        yield Given(location, tree)
    elif isinstance(tree, dict):
        for key in tree:
            if squashed(key) == steps[0]:
                yield from _at(tree[key], steps[1:], (*location, key))
    elif isinstance(tree, list) and steps[0] == "*":
        for index, item in enumerate(tree):
            yield from _at(item, steps[1:], (*location, index))


def check(resolved: Resolved, body: Written, models: list[KnownModel]) -> set[Location]:
    """Returns the places of which a later check could say nothing graver."""
    _check_corrections(resolved)
    models = [model for model in models if model.listed or model.stated]
    if not models or not (settings := Settings(resolved, body)).given:
        return set()
    default = resolved.vendor.models.get("default") if resolved.vendor.models else ""
    reported: dict[Location, bool] = {}
    for model in sorted(models, key=lambda model: model.name != default):
        for verb, claim in _objections(model):
            given = settings.given.get(terms_of(claim)[0].setting)
            if not given or given.location in reported or not settings.hold(terms_of(claim), model):
                continue
            if part := body.part_at(given.location):
                # A vendor's other routes translate settings, and a call to another model can change a parameter.
                native = model.is_sure_of(claim) and model.table.route in ("", settings.route)
                avoidable = part.kind == "setting" and default not in ("", model.name)
                reported[given.location] = certain = verb == "refuses" and native and not avoidable
                _report(resolved, part, given.location, model, verb, claim, certain)
    return {location for location, certain in reported.items() if certain or not resolved.on_vendor_host}


def _objections(model: KnownModel) -> Iterator[tuple[str, str]]:
    """The gravest come first."""
    facts = model.facts
    yield from (("refuses", claim) for claim in (*facts.refuses, *facts.lacks))
    yield from (("may refuse", claim) for claim in facts.doubts)
    yield from (("ignores", claim) for claim in facts.ignores)


def _report(
    resolved: Resolved, part: Part, location: Location, model: KnownModel, verb: str, claim: str, certain: bool
) -> None:
    first, field = terms_of(claim)[0], f'"{path_text(location)}"'
    what = f"{in_words(claim)} ({field})" if first.setting in get_args(Ability) else in_words(claim, field)
    of_value = first.operator in ("=", ">")
    rule, span = (FIELD_VALUE, part.span(location)) if of_value else (UNSUPPORTED_FIELD, part.key_span(location))
    resolved.findings.add(rule, span, f"{model.name} {verb} {what}", _help(model, claim), certain=certain)


def _help(model: KnownModel, claim: str) -> str:
    first, *others = terms_of(claim)
    circumstances = {term.setting for term in others}
    taken = [each.partition("=")[2] for each in model.facts.takes if each.startswith(f"{first.setting}=")]
    if first.operator == "=" and taken and not circumstances:
        return f"write one of {', '.join(taken)}"
    ways = ["change it" if first.operator in ("=", ">") else "remove it"]
    if "reasoning" in circumstances and "effort=none" in model.facts.takes:
        ways.append("set the reasoning effort to none")
    if "route" in circumstances:
        ways.append("use another of the vendor's routes")
    return f"{', '.join(ways)}, or choose another model"


class Cap(Struct, frozen=True, order=True):
    tokens: int
    model: str
    sure: bool


def smallest_cap(resolved: Resolved) -> Cap | None:
    """Of the models' limits on output tokens."""
    in_beta = resolved.vendor.api.get("betaheader") in resolved.vendor.headers  # A beta can raise a limit.
    caps = []
    for model in models_in_use(resolved).values():
        facts, stated = model.facts, "maxoutput" in model.stated
        if stated or (facts.max_output and model.table.firm and not (model.borrowed and resolved.on_vendor_host)):
            caps.append(Cap(facts.max_output, model.name, stated or (model.sure and not in_beta)))
        elif (
            facts.window and not model.borrowed
        ):  # Others' figures for a cap are often too low, but none passes the window.
            caps.append(Cap(max(facts.window, facts.max_output), model.name, False))
    return min(caps, default=None)


def _check_corrections(resolved: Resolved) -> None:
    for element in resolved.vendor.models.children if resolved.vendor.models else ():
        for attribute in ("takes", "refuses"):
            for claim in element.words(attribute):
                known = sorted({setting for route in routes().values() for setting in route.settings})
                if (setting := claim.partition("=")[0]) not in known:
                    help = did_you_mean(closest(setting, known), f"the settings are {', '.join(known)}")
                    resolved.findings.add(
                        BAD_VALUE, element.value_span(attribute), f"no setting is named {setting}", help
                    )
