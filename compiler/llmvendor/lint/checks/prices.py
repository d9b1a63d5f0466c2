"""A cost ceiling holds only if every call's worst case has a price and a bound."""

from llmvendor.descriptor.tree import Element
from llmvendor.diagnostics.rule import Rule
from llmvendor.diagnostics.source import Span
from llmvendor.lint.checks.template import source_of
from llmvendor.lowering.billing import Costs, charge_paths, costs_of, read_billing
from llmvendor.lowering.charges import TurnedOn, charge_rules, turned_on
from llmvendor.lowering.resolve import Resolved
from llmvendor.plan.billing import Billing

NO_PRICE = Rule(
    "no-price",
    "error",
    """A cost ceiling needs a list of models, each with a price from the descriptor or the shipped table. A model that
    the table lacks needs both inputprice and outputprice. So does a model that the vendor may fall back to, and a
    vendor's tool needs the price of one use.""",
    '<llm name="main" apikeyref="MY_KEY" costceiling="5">\n'
    '  <llmvendor type="openai" endpoint="https://llm.example.com/v1/chat/completions">\n'
    '    <models><model name="house"«¦ inputprice="1" outputprice="4"»/></models>\n  </llmvendor>\n</llm>',
)
UNBOUNDED_COST = Rule(
    "unbounded-cost",
    "error",
    """A call reserves its worst case under a cost ceiling, so whatever the vendor charges by the use needs a limit on
    the number of uses. Where the vendor takes no such limit, a <charge> says how many to reserve for.""",
    '<llm name="main" apikeyref="MY_KEY" costceiling="5">\n  <llmvendor type="anthropic">\n'
    '    <set at="tools">[{"type": "web_search_20260318", "name": "web_search"«¦, "max_uses": 3»}]</set>\n'
    '    <models><model name="claude-sonnet-5-6"/></models>\n  </llmvendor>\n</llm>',
)


def check(resolved: Resolved) -> None:
    _check_models(resolved)
    for element in resolved.vendor.billing:
        if not element.source.shipped:  # Reading reports the mistakes in its paths.
            read_billing(element, resolved.reading, Billing())
            charge_paths(element, resolved.reading)
    if resolved.llm and resolved.setting("costceiling") and resolved.intact:
        if not _may_escape_ceiling(resolved):
            return
        costs = costs_of(resolved)
        reported: set[str] = set()
        for found in costs.turned_on if costs.tariffs else ():
            if found.charge.name not in reported and _report(resolved, resolved.llm, costs, found):
                reported.add(found.charge.name)


def _may_escape_ceiling(resolved: Resolved) -> bool:
    """Quicker to tell than all the costs, as the charges that only change the price of tokens are left out."""
    rules = [
        rule for rule in charge_rules(resolved.vendor.billing) if rule.get("is", "fee") in ("fee", "answers", "model")
    ]
    return any(each.location or each.unbounded or each.charge.chosen for each in turned_on(resolved, rules, []))


def _check_models(resolved: Resolved) -> None:
    models, ceiling = resolved.vendor.models, resolved.setting("costceiling")
    if resolved.llm and ceiling and not models and not resolved.lost("models", "model"):
        message = "costceiling needs a price for each model, and no models are listed"
        resolved.findings.add(NO_PRICE, resolved.llm.name_span("costceiling"), message, "add <models>, with each model")
    for element in models.children if models else ():
        partial = any(name.endswith("price") for name in element.attributes)
        if (ceiling or partial) and not resolved.models[element.get("name")].prices and element.intact:
            message = f"{element.get('name')} has no known price{', so costceiling cannot be kept' if ceiling else ''}"
            help = "give inputprice and outputprice, in dollars a million tokens"
            resolved.findings.add(NO_PRICE, element.value_span("name"), message, help)


def _report(resolved: Resolved, llm: Element, costs: Costs, found: TurnedOn) -> bool:
    charge = found.charge
    stated = f'<billing><charge name="{charge.name}" %s/></billing>'
    unpriced = charge.kind == "fee" and any(charge.name not in dict(tariff.fees) for tariff in costs.tariffs)
    if found.names_any_model:
        rule, fault, help = NO_PRICE, f"the parameter {charge.param} can name any model", 'list them in values="…"'
    elif charge.kind == "model" and all(tariff.model != charge.chosen for tariff in costs.tariffs):
        rule, fault = NO_PRICE, f"the vendor may fall back to {charge.chosen}, which has no known price"
        help = "name a model, and list it in <models> with inputprice and outputprice"
    elif found.unbounded:
        rule, fault = UNBOUNDED_COST, f"nothing limits a call's {charge.name} charge"
        if charge.param and resolved.vendor.params[charge.param].type in ("integer", "number"):
            help = f'give the parameter {charge.param} a max="…"'
        elif limits := found.rule.get("limit", "").split():
            help = f'set "{limits[0]}" to the most that a call may use'
        else:
            help = "the vendor takes no limit; say how many uses to reserve for with " + stated % 'most="5"'
    elif unpriced and found.location:
        rule, fault = NO_PRICE, f"the {charge.name} charge has no known price"
        help = "give the dollars for one use with " + stated % 'price="0.01"'
    else:
        return False
    resolved.findings.add(rule, _span(resolved, llm, found), f"{fault}, so costceiling cannot be kept", help)
    return True


def _span(resolved: Resolved, llm: Element, found: TurnedOn) -> Span:
    for element in resolved.elements if found.charge.param else ():
        if element.name == "param" and element.get("name") == found.charge.param:
            return element.value_span("name")
    source = source_of(resolved, found.location) if found.location else None
    return source[0].span(source[1]) if source and source[1] in source[0].values else llm.name_span("costceiling")
