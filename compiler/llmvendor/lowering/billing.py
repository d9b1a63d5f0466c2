"""Lowers <billing>, and pins the tiers and fees of a connection's models."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from llmvendor.descriptor.tree import Element
from llmvendor.knowledge.prices import ListPrice
from llmvendor.lowering.charges import ChargeRule, TurnedOn, charge_rules, turned_on
from llmvendor.lowering.prices import list_entry, list_prices, prices_of
from llmvendor.lowering.reading import Reading
from llmvendor.lowering.reply_rules import usage_rules
from llmvendor.lowering.resolve import Resolved
from llmvendor.plan.billing import Billing, Charge, Tariff
from llmvendor.plan.paths import Path

_STATEMENT = re.compile(r"\s*([^;]*?)\s*(?:/\s*([1-9](?:\d{0,11}|e1[0-2]|e\d))\s*)?(?:;|$)")


class Costs(Struct):
    """All that bears on the cost of a connection's calls."""

    rules: list[ChargeRule]
    tariffs: list[Tariff]
    turned_on: list[TurnedOn]


def costs_of(resolved: Resolved) -> Costs:
    rules, table = charge_rules(resolved.vendor.billing), prices_of(resolved.vendor)
    tariffs = {
        element.get("name"): _tariff(resolved, element.get("name"), list_entry(element, resolved.vendor), rules)
        for element in (resolved.vendor.models.children if resolved.vendor.models else ())
        if resolved.models[element.get("name")].prices
    }
    tiers = sorted({*table.tiers, *(tier for tariff in tariffs.values() for tier, _ in tariff.tiers)})
    found = turned_on(resolved, rules, tiers)
    for name in [each.charge.chosen for each in found if each.charge.kind == "model"]:
        if name not in resolved.models and (listed := table.find(name)):
            prices = list_prices(listed, resolved.vendor, resolved.url)
            tariffs[name] = replace(_tariff(resolved, name, listed, rules), prices=prices)
    return Costs(rules, [tariffs[name] for name in sorted(tariffs)], found)


def _tariff(resolved: Resolved, model: str, listed: ListPrice | None, rules: list[ChargeRule]) -> Tariff:
    table = prices_of(resolved.vendor)
    known = table.fees | (listed.fees if listed else {})
    fees = {
        rule["name"]: float(fee) for rule in rules if (fee := rule.get("price", known.get(rule["name"]))) is not None
    }
    tiers = table.tiers | listed.tiers if listed else {}
    pinned, standard = resolved.models.get(model), list_prices(listed, resolved.vendor, resolved.url)
    if pinned and standard and pinned.prices and pinned.prices[0].input and pinned.prices[0].output:
        own = pinned.prices[0]
        if (own.input, own.output) != (standard[0].input, standard[0].output):
            # The descriptor's prices may already be those of its tier, so a tier raises them only to its list price.
            share = min(1, max(standard[0].input / own.input, standard[0].output / own.output))
            tiers = {tier: round(factor * share, 6) for tier, factor in tiers.items() if factor * share > 1}
    return Tariff(model, (), tuple(sorted(tiers.items())), tuple(sorted(fees.items())))


def build_billing(resolved: Resolved) -> Billing:
    """Leaves out whatever cannot change the cost of these models."""
    costs, billing = costs_of(resolved), Billing()
    paths: dict[str, Path] = {}
    for element in resolved.vendor.billing:
        billing = read_billing(element, resolved.reading, billing)
        paths |= dict(charge_paths(element, resolved.reading))
    tiers = {tier for tariff in costs.tariffs for tier, _ in tariff.tiers}
    fees = {name for tariff in costs.tariffs for name, fee in tariff.fees if fee}
    charges = {_usable(each): None for each in costs.turned_on if _matters(each, tiers, fees)}
    kinds = {rule["name"]: rule.get("is", "fee") for rule in costs.rules}
    uses = {name: path for name, path in paths.items() if name in fees}
    needed = fees & {*uses, *(charge.name for charge in charges)}
    if not costs.tariffs:
        billing = replace(billing, usage=None, long_cache=())
    return replace(
        billing,
        tiers=tuple((name, path) for name, path in paths.items() if tiers and kinds[name] == "tier"),
        uses=tuple(uses.items()),
        tariffs=tuple(_trimmed(costs.tariffs, needed)),
        charges=tuple(charges),
        caches_unasked="cache" not in kinds.values(),
    )


def _matters(found: TurnedOn, tiers: set[str], fees: set[str]) -> bool:
    charge = found.charge
    match charge.kind:
        case "tier":
            return charge.chosen in tiers
        case "fee" | "audio":
            return charge.name in fees or charge.tokens > 0
        case "answers":
            return charge.most > 1
    return not found.names_any_model


def _usable(found: TurnedOn) -> Charge:
    """With no ceiling a charge may have no bound, and a call that is cut is then taken to have used it once."""
    return replace(found.charge, most=1) if found.unbounded else found.charge


def _trimmed(tariffs: list[Tariff], needed: set[str]) -> Iterator[Tariff]:
    for tariff in tariffs:
        fees = tuple(fee for fee in tariff.fees if fee[0] in needed)
        if fees or tariff.tiers or tariff.prices:
            yield replace(tariff, fees=fees)


def read_billing(element: Element, reading: Reading, inherited: Billing) -> Billing:
    billing = inherited
    if "cost" in element.attributes:
        statements = [each for each in _STATEMENT.finditer(element.get("cost")) if each[1]]
        cost = tuple((reading.path(element, "cost", each.span(1)), float(each[2] or 1)) for each in statements)
        billing = replace(billing, cost=cost)
    if usage := element.find("usage"):
        billing = replace(billing, usage=usage_rules(usage, reading))
    fee, long_cache = reading.path(element, "fee"), reading.path(element, "longcache")
    return replace(billing, fee=fee or billing.fee, long_cache=long_cache or billing.long_cache)


def charge_paths(element: Element, reading: Reading) -> list[tuple[str, Path]]:
    return [(each.get("name"), path) for each in element.all("charge") if (path := reading.path(each, "from"))]
