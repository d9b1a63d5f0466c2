"""Limits that cannot hold, or that contradict each other."""

from math import inf

from llmvendor.descriptor.jsonpath import path_text
from llmvendor.descriptor.structure import BAD_VALUE, MISSING_PART
from llmvendor.descriptor.tree import Element
from llmvendor.diagnostics.rule import Rule
from llmvendor.lint.checks.model_settings import smallest_cap
from llmvendor.lint.checks.template import source_of
from llmvendor.lowering.body import MISSING
from llmvendor.lowering.build import default_max_tokens
from llmvendor.lowering.resolve import Resolved
from llmvendor.plan.template import holes_in

TOKEN_LIMIT = Rule(
    "token-limit",
    "error",
    "The template's limit on output tokens is above maxtokensperrequest, or above what the model can write.",
    '<llm name="main" apikeyref="MY_KEY" maxtokensperrequest="512">\n  <llmvendor type="anthropic">\n'
    '    <set at="max_tokens">«4096¦256»</set>\n  </llmvendor>\n</llm>',
    optional=True,
)
IDLE_LIMIT = Rule(
    "contradictory-limits",
    "warning",
    "A limit can never apply, cannot be enforced, or leaves no room for a call.",
    '<llm name="main" apikeyref="MY_KEY"« costperiod="day"¦»>\n  <llmvendor type="openai"/>\n</llm>',
)


def check(resolved: Resolved, template_is_usable: bool) -> None:
    check_token_limit(resolved)
    if resolved.llm:
        _check_together(resolved, resolved.llm, template_is_usable)


def check_token_limit(resolved: Resolved) -> None:
    body = resolved.body
    if not body or body.limit is MISSING:
        return
    snake_case = tuple("".join(f"_{c.lower()}" if c.isupper() else c for c in str(step)) for step in body.limit_at)
    spellings = [body.limit_at, snake_case, body.limit_at[:-1] + snake_case[-1:], snake_case[:-1] + body.limit_at[-1:]]
    sources = [source for place in spellings if (source := source_of(resolved, place))]
    text, location = next(
        (each for each in sources if each[1] in each[0].values), sources[0] if sources else (None, ())
    )
    if text is None:
        return
    span, name, value = text.span(location), path_text(body.limit_at), body.limit
    cap = int(resolved.setting("maxtokensperrequest") or 0)
    smallest = smallest_cap(resolved)
    if type(value) is not int or value < 1:
        fix = value if isinstance(value, str) and value.isascii() and value.isdigit() and value[0] != "0" else None
        message = f'"{name}" must be a whole number above 0'
        resolved.findings.add(BAD_VALUE, span, message, f"write {fix or 1024}, or leave it out", fix=fix)
    elif cap and value > cap:
        message = f'the template asks for {value} tokens in "{name}", but maxtokensperrequest is {cap}'
        resolved.findings.add(TOKEN_LIMIT, span, message, f"write at most {cap}, or raise maxtokensperrequest")
    elif smallest and value > smallest.tokens:
        message = f'"{name}" is {value}, and {smallest.model} writes at most {smallest.tokens} tokens'
        resolved.findings.add(TOKEN_LIMIT, span, message, f"write at most {smallest.tokens}", certain=smallest.sure)


def _check_together(resolved: Resolved, llm: Element, template_is_usable: bool) -> None:
    def number(attribute: str, default: float = 0) -> float:
        return float(llm.get(attribute) or default)

    def report(attribute: str, message: str, help: str) -> None:
        resolved.findings.add(IDLE_LIMIT, llm.name_span(attribute), message, help)

    if llm.get("costperiod", "total") != "total" and not llm.get("costceiling") and not llm.lost("costceiling"):
        report(
            "costperiod",
            "costperiod renews a budget, and there is no costceiling",
            "add costceiling, or remove costperiod",
        )
    if number("maxconcurrent") > number("maxrequestspermin", 1e12) and number("timeout", 600) <= 60:
        report("maxconcurrent", "maxconcurrent is never reached under this maxrequestspermin and timeout", "lower it")
    for attribute in ("connecttimeout", "idletimeout", "firsttokentimeout"):
        if number(attribute) > number("timeout", 600):
            report(
                attribute,
                f"{attribute} is longer than timeout, which covers the whole call",
                "lower it, or raise timeout",
            )
    limited = next((name for name in ("maxtokensperrequest", "costceiling", "maxtokenspermin") if llm.get(name)), None)
    if limited and resolved.body and "maxtokens" not in holes_in(resolved.body.tree) and template_is_usable:
        report(
            limited,
            f"{limited} cannot hold: the body has no limit on output tokens",
            "put %maxtokens% where the vendor reads one",
        )
    if llm.get("budget") and not llm.get("costceiling") and not llm.lost("costceiling"):
        message = "budget needs a costceiling, or this connection's calls would not be counted in it"
        resolved.findings.add(MISSING_PART, llm.name_span("budget"), message, "add the budget's costceiling")
    tokens = default_max_tokens(resolved)
    if tokens >= number("maxtokenspermin", inf):
        message = f"one call reserves its input and {tokens} output tokens, which is above maxtokenspermin"
        report("maxtokenspermin", message, "raise maxtokenspermin, or lower maxtokensperrequest")
    for model in resolved.models.values() if llm.get("costceiling") else ():
        if model.prices and (cost := tokens * model.prices[0].output / 1e6) > number("costceiling"):
            message = (
                f"one call to {model.name} reserves ${cost:.4g} for {tokens} output tokens, which is above costceiling"
            )
            report("costceiling", message, "raise costceiling, or lower maxtokensperrequest")
            break
