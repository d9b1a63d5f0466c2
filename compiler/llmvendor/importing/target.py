"""Which vendor, model and URL a deployment calls, as LiteLLM works them out."""

from __future__ import annotations

import re

from msgspec import Struct

from llmvendor.importing.literals import REFERENCE, is_public, variable_in
from llmvendor.importing.nodes import Node
from llmvendor.importing.report import Unusable
from llmvendor.importing.table import Provider, fits_any, table
from llmvendor.importing.values import Values
from llmvendor.knowledge.models import ModelFacts
from llmvendor.lowering.definition import Definition
from llmvendor.lowering.models import table_of
from llmvendor.lowering.shipped import shipped
from llmvendor.lowering.url import split_url

ANY_SERVER = "openai-compatible"
_NOT_FOR_CHAT = "its model is not for chat"
_USER = re.compile(r"^(\w+://)?+(?:[^?]*|[\w.-]*:(?!\d+[/?]|\$|os\.environ/).*)@(?=[^@/]+(?:/|$))")
"""A question mark before the @ starts a query, unless it is in a password."""


class Target(Struct, frozen=True):
    prefix: str
    provider: Provider
    model: str
    """Empty for a wildcard, which takes any model."""
    model_node: Node
    endpoint: str
    """Empty where it is the shipped vendor's."""
    base_node: Node | None

    @property
    def vendor(self) -> Definition:
        return shipped(self.provider.vendor or ANY_SERVER)


def find_target(params: Node, info: Node, values: Values) -> Target:
    node = params.get("model")
    if not node or not node.text.strip():
        raise Unusable(node or params, "it has no model")
    mode = info.get("mode") or params.get("mode")
    if mode and mode.text not in table().chat_modes:
        raise Unusable(mode, "its mode is not chat")
    values.report.use(mode)
    prefix, model = _split(node, params, values)
    if fits_any(model.lower(), table().other_models) and not mode:
        raise Unusable(node, _NOT_FOR_CHAT)

    facts = {name: values.filled(each) for name, each in (params.fields or {}).items() if each.value is not None}
    for name, slot in table().slots.items():
        facts[name] = values.filled(params.get(name, *slot.also))
    usual = table().provider(prefix, {})
    base_node = params.get("api_base", "base_url", *usual.base_from)
    base_node = base_node if base_node and base_node.text.strip() else None
    facts["api_base"] = values.filled(base_node) or values.known(usual.base_variable) or ""
    listed = table_of(shipped(usual.vendor or ANY_SERVER)).find(model) if not base_node else None
    if listed and listed.kind != "chat" and "kind" not in listed.doubts:
        raise Unusable(node, _NOT_FOR_CHAT)
    by_name = model.startswith("responses/") or (mode and mode.text == "responses")
    facts |= {"model": model, "api": "responses" if by_name or _needs_responses(listed) else "chat"}
    provider = table().provider(prefix, facts)
    values.report.use(*map(params.get, provider.uses))

    for start in provider.strip:
        model = model.removeprefix(start)
    slots = {}
    for name, pattern in provider.model_slot.items():
        if found := re.match(pattern, model):
            slots[name], model = found[found.lastindex or 0], model[found.end() :]
    if "*" in model:
        model = ""
        values.report.use(node)
    elif own := params.get(provider.model_from):
        model = values.text(own)
        values.report.use(node)
    else:
        model = values.text(node, part=provider.model_prefix + model)
    endpoint = _endpoint(provider, model, base_node, params, slots, values)
    return Target(prefix, provider, model, node, endpoint, base_node)


def _needs_responses(facts: ModelFacts | None) -> bool:
    """LiteLLM turns to Responses for a model that has no other API, or takes tools on no other."""
    if not facts:
        return False
    no_tools = any(claim.startswith("tools+") and "route=chat" in claim for claim in facts.refuses)
    return no_tools or facts.routes == ("responses",)


def _split(node: Node, params: Node, values: Values) -> tuple[str, str]:
    """The provider's prefix, and the rest of the model."""
    known, text = table(), node.text.strip()
    text = values.filled(node) if REFERENCE.fullmatch(text) else text
    prefix, slash, rest = text.partition("/")
    if stated := params.get("custom_llm_provider"):
        values.report.use(stated)
        prefix, slash, rest = values.filled(stated), "/", text.removeprefix(f"{values.filled(stated)}/")
    if slash and prefix in known.providers:
        return prefix, rest
    if slash and (stated or prefix in known.prefixes):
        raise Unusable(
            stated or node, f"no shipped vendor speaks for the provider {values.report.literals.shown(prefix)}"
        )
    if REFERENCE.fullmatch(text):
        others = " ".join(each.text for each in params.children)
        named = {variable_in(found) for found in REFERENCE.finditer(others)}
        users = [name for name, each in known.providers.items() if named & {each.get("key"), each.get("base_variable")}]
        prefix = users[0] if users and known.assumed not in users else known.assumed
        message = f"the model and its provider come from the environment; {prefix}/ was assumed. To be sure, import"
        values.report.say("warning", node, f"{message} with --var NAME=provider/model")
        return prefix, text
    if maker := known.prefix_of(text):
        return maker, text
    if not params.get("api_base", "base_url"):
        is_other = fits_any(text.lower(), known.other_models)
        raise Unusable(node, _NOT_FOR_CHAT if is_other else "its model names no provider that LiteLLM knows")
    base = values.filled(params.get("api_base", "base_url")).rstrip("/")
    if hosted := next((name for name, entry in known.providers.items() if entry.get("base") == base), None):
        return hosted, text
    values.report.say("warning", node, f"the model names no provider; {known.assumed}/ was assumed")
    return known.assumed, text


def _endpoint(
    provider: Provider, model: str, node: Node | None, params: Node, slots: dict[str, str], values: Values
) -> str:
    def fill(found: re.Match[str]) -> str:
        in_model = not params.get(found[1]) and slots.get(found[1])
        return in_model or slot_value(found[1], model, params, values)

    usual = shipped(provider.vendor or ANY_SERVER).endpoint
    root, ends, _ = (split_url(usual.get("endpoint")).path if usual else "/v1" + provider.path).partition(
        provider.path or "?"
    )
    stand_in = "https://unset.invalid" + (root if ends or not provider.path else "")
    if node:
        base = values.text(node, stand_in, _without_secrets(node, values))
    elif provider.needs_base or values.known(provider.base_variable):
        base = values.variable(provider.base_variable, params, stand_in)
    elif provider.vendor and "{" not in provider.base + provider.path:
        return ""
    else:
        base = re.sub(r"\{(\w+)\}", fill, provider.base)
    base, _, own_query = base.partition("?")
    path, _, query = provider.path.partition("?")
    query = query or provider.query
    if query.partition("=")[0] in (pair.partition("=")[0] for pair in own_query.split("&")):
        query = ""
    path, query = (re.sub(r"\{(\w+)\}", fill, text) for text in (path, query))
    query = "&".join(filter(None, (own_query, query)))
    return _joined(base, path, values) + (f"?{query}" if query else "")


def _joined(base: str, path: str, values: Values) -> str:
    """What the base already has of the path is not repeated."""
    base = base.rstrip("/")
    if variable := values.variables.get(base.strip("%")):
        variable.attributes["value"] = variable.attributes["value"].rstrip("/")
    whole = variable.attributes["value"] if variable else base
    steps = path.split("/")
    starts = ("/".join(steps[:count]) for count in range(len(steps), 0, -1))
    return base + path.removeprefix(next(start for start in starts if split_url(whole).path.endswith(start)))


def slot_value(name: str, model: str, params: Node, values: Values) -> str:
    slot = table().slots[name]
    fitting = (value for patterns, value in slot.by_model.items() if fits_any(model, patterns.split()))
    stand_in = next(fitting, slot.default or "unset")
    if node := params.get(name, *slot.also):
        return values.text(node, stand_in)
    if stand_in == slot.default and slot.variable not in values.variables and not values.known(slot.variable):
        message = f"{name} is not given, so it is the variable {slot.variable}, with LiteLLM's default {slot.default}"
        values.report.say("note", params, message)
    return values.variable(slot.variable, params, stand_in, slot.default if stand_in == slot.default else None)


def _without_secrets(node: Node, values: Values) -> str:
    """A base URL without its user and password, and without the parts of its query that may be keys."""
    text = node.text.strip()
    if (reference := REFERENCE.fullmatch(text)) and reference["default"]:
        clean = f"{text[: reference.start('default')]}{_public_part(reference['default'])}}}"
    else:
        clean = _public_part(text)
    if clean != text.rstrip("?"):
        reason = "it may be a secret, which is never copied; if it is not, add it to the endpoint"
        values.report.say("left out", node, f"a part of {values.report.path(node)}: {reason}")
    return clean


def _public_part(url: str) -> str:
    base, _, query = _USER.sub(r"\1", url).partition("#")[0].partition("?")
    kept = list(filter(is_public, query.split("&")))
    return base + (f"?{'&'.join(kept)}" if kept else "")
