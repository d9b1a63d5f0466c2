"""Finds what a connection's request turns on, by the <charge> rules of its vendor."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import translate
from functools import lru_cache
from math import inf
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from llmvendor.descriptor.tree import Element
from llmvendor.lowering.body import value_at
from llmvendor.lowering.fragments import VENDORS_KEPT, Fragments
from llmvendor.lowering.resolve import Resolved
from llmvendor.plan.billing import Charge
from llmvendor.plan.paths import Location
from llmvendor.plan.request import Param
from llmvendor.plan.template import Template, overlay
from llmvendor.plan.values import Scalar

ChargeRule = dict[str, str]
"""The attributes of all the <charge> elements of one name."""
_Field = tuple[str, Location, Any]
_MOST = 10**12
_ANY_STRING = "\0"
_UNLIMITED = 0.5
"""Stands for the value of a number that has no max. It is no count, so it bounds nothing."""


class TurnedOn(Struct):
    charge: Charge
    rule: ChargeRule
    location: Location = ()
    """The field of the body that turns it on."""

    @property
    def unbounded(self) -> bool:
        return self.charge.kind in ("fee", "answers") and not self.charge.most

    @property
    def names_any_model(self) -> bool:
        return self.charge.kind == "model" and _ANY_STRING in self.charge.chosen


@lru_cache(maxsize=VENDORS_KEPT)
def charge_rules(billings: tuple[Element, ...]) -> list[ChargeRule]:
    rules: dict[str, ChargeRule] = {}
    for billing in billings:
        for element in billing.all("charge"):
            rules[element.get("name")] = rules.get(element.get("name"), {}) | element.attributes
    return list(rules.values())


def callable_params(resolved: Resolved) -> Iterator[Param]:
    """Under a ceiling, one is required if a call that left it out could have more uses than are reserved."""

    rules = charge_rules(resolved.vendor.billing)
    globs = _charges_and_limits(rules)

    def most_uses(without: str = "") -> dict[tuple[str, Location], float]:
        found = turned_on(resolved, rules, [], without)
        always = [each for each in found if not each.charge.param]
        return {(each.charge.name, each.location): inf if each.unbounded else each.charge.most for each in always}

    for name, param in sorted(resolved.vendor.params.items()):
        if resolved.setting("costceiling") and _may_set_charge(param, globs):
            reserved = most_uses()
            param = replace(param, required=any(most > reserved.get(key, 0) for key, most in most_uses(name).items()))
        yield param


def _may_set_charge(param: Param, globs: str) -> bool:
    """Whether it has a number of its own for a field that a rule looks at."""
    has_number = param.type in ("integer", "number") and param.value is not None
    return has_number and bool(_watched_fields(param.patch, globs))


def _charges_and_limits(rules: list[ChargeRule]) -> str:
    """The globs of their fields. A limit is at the top of the body, or beside the field that it limits."""
    limits = [f"{name} *.{name}" for rule in rules for name in rule.get("limit", "").split()]
    return " ".join([*(rule.get("at", "") for rule in rules), *limits])


def turned_on(resolved: Resolved, rules: list[ChargeRule], tiers: list[str], without: str = "") -> list[TurnedOn]:
    """By the body, the headers, the fragments, and each value that a call may give a parameter."""
    vendor, body = resolved.vendor, resolved.body and resolved.body.tree
    watched_or_limits = _charges_and_limits(rules)
    for param in vendor.params.values():
        if param.name != without and _may_set_charge(param, watched_or_limits):
            body = overlay(body, param.filled(param.value))
    watched = " ".join(rule.get("at", "") for rule in rules)
    found = list(_in_fields(rules, _fields_at(body, watched), body))
    for rule in rules:
        if header := vendor.headers.get(rule.get("header", "").lower()):
            found += _matching(rule, (), resolved.value_of(header, "value"), body)
        elif not rule.keys() & {"at", "header"}:
            found += _matching(rule, (), True, body)
    for template in _watched_fragments(vendor.fragments, watched):
        found += _in_fields(rules, _watched_fields(template, watched), overlay(body, template.tree()))
    always = {each.charge for each in found}
    for param in vendor.params.values():
        if _watched_fields(param.patch, watched_or_limits):
            chosen = _by_param(param, rules, watched, body, tiers)
            found += [each for each in chosen if _plain(each.charge) not in always]
    return found


def _plain(charge: Charge) -> Charge:
    return replace(charge, param="", value=None)


def _by_param(param: Param, rules: list[ChargeRule], watched: str, body: Any, tiers: list[str]) -> Iterator[TurnedOn]:
    cases: list[tuple[Scalar, Scalar]]  # The value to try, and the value that a call must have, if it matters.
    if param.type == "boolean":
        cases = [(True, None)]
    elif param.type == "string":
        words = param.values or [*tiers, *(word for rule in rules for word in rule.get("values", "").split())]
        cases = [(word, word) for word in dict.fromkeys(words) if "*" not in word]
        cases += [] if param.values else [(_ANY_STRING, None)]
    else:
        cases = [(_UNLIMITED if param.maximum is None else int(param.maximum), None)]
    for value, needed in cases:
        patched = overlay(body, param.filled(value))
        for each in _in_fields(rules, _fields_at(patched, watched), patched):
            if each.charge.kind != "tier" or each.charge.chosen in tiers:
                yield replace(each, charge=replace(each.charge, param=param.name, value=needed))


def _in_fields(rules: list[ChargeRule], fields: list[_Field], body: Any) -> Iterator[TurnedOn]:
    for rule in rules if fields else ():
        if "at" in rule:
            matches = any_glob(rule["at"]).match
            for name, location, value in fields:
                if matches(name):
                    yield from _matching(rule, location, value, body)


def _matching(rule: ChargeRule, location: Location, value: Any, body: Any) -> Iterator[TurnedOn]:
    if value is None or value is False or ("values" in rule and not any_glob(rule["values"]).match(str(value))):
        return
    kind: Any = rule.get("is", "fee")
    if kind in ("tier", "model"):
        if isinstance(value, str) and value != "%model%":
            chosen = value.lower() if kind == "tier" else value
            yield TurnedOn(Charge(rule["name"], kind, chosen), rule, location)
    else:
        most, tokens = _most(rule, location, body), min(int(rule.get("tokens", 0)), _MOST)
        yield TurnedOn(Charge(rule["name"], kind, most=most, tokens=tokens), rule, location)


def _most(rule: ChargeRule, location: Location, body: Any) -> int:
    """The vendor's own limit, beside the field or at the top of the body; else the rule's word; else 0."""
    for name in rule.get("limit", "").split():
        for owner in (location[:-1], ()):
            if type(limit := value_at(body, (*owner, *name.split(".")))) is int and limit > 0:
                return min(limit, _MOST)
    return min(int(rule.get("most", 0)), _MOST)


@lru_cache(maxsize=256)
def any_glob(globs: str) -> re.Pattern[str]:
    """Matches what fits one of the globs, which have spaces between them."""
    return re.compile("|".join(map(translate, dict.fromkeys(globs.split()))) or "(?!)")


def _fields(tree: Any, name: str = "", location: Location = ()) -> list[_Field]:
    """Every value in a tree, with its dotted name. An array's items are named by their index."""
    found = [(name[1:], location, tree)] if location else []
    for step, item in tree.items() if type(tree) is dict else enumerate(tree) if type(tree) is list else ():
        found += _fields(item, f"{name}.{step}", (*location, step))
    return found


def _fields_at(tree: Any, globs: str) -> list[_Field]:
    matches = any_glob(globs).match
    return [field for field in _fields(tree) if matches(field[0])] if globs.strip() else []


@lru_cache(maxsize=1024)
def _watched_fields(template: Template, globs: str) -> list[_Field]:
    return _fields_at(template.tree(), globs)


@lru_cache(maxsize=VENDORS_KEPT)
def _watched_fragments(fragments: Fragments, globs: str) -> list[Template]:
    templates = [fragment.json for variants in fragments.values() for fragment in variants if fragment.json]
    return [template for template in templates if _watched_fields(template, globs)]
