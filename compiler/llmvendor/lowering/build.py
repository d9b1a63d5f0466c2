"""Builds the plan of a connection that has no errors."""

from __future__ import annotations

from msgspec.structs import replace

from llmvendor.lowering.assistant import derived_fragments
from llmvendor.lowering.billing import build_billing
from llmvendor.lowering.body import MISSING, canonical, with_value
from llmvendor.lowering.charges import callable_params
from llmvendor.lowering.http import build_http
from llmvendor.lowering.limits import build_limits, counted_url
from llmvendor.lowering.models import know_model, pin_model
from llmvendor.lowering.resolve import Resolved
from llmvendor.lowering.strict_rules import fitting_rules
from llmvendor.lowering.url_models import after_marker
from llmvendor.plan.files import seal
from llmvendor.plan.formats import PLAN_FORMAT, requirements
from llmvendor.plan.models import Model
from llmvendor.plan.request import Fragment, RequestRules
from llmvendor.plan.template import Template, holes_in
from llmvendor.plan.types import AnyPlan, Plan

DEFAULT_MAX_TOKENS = 4096
_REMOVABLE = ("streaming", "notools", "anytool", "onetool", "jsonmode")


def build_plan(resolved: Resolved) -> Plan:
    vendor, llm = resolved.vendor, resolved.llm
    assert llm
    models = _models(resolved)
    plan = Plan(
        format=PLAN_FORMAT,
        hash="",
        name=llm.get("name"),
        vendor=vendor.name,
        provider=vendor.about.get("provider", vendor.name),
        http=build_http(resolved),
        default_model=default_model(resolved),
        models=tuple(models[name] for name in sorted(models)),
        limits=build_limits(llm, counted_url(resolved)),
        request=_request(resolved),
        reply=vendor.reply,
        stream=vendor.stream,
        errors=vendor.errors,
        billing=build_billing(resolved),
    )
    return sealed(plan)


def sealed(plan: AnyPlan) -> AnyPlan:
    return seal(replace(plan, requires=requirements(plan)))


def _models(resolved: Resolved) -> dict[str, Model]:
    fixed = filter(None, [fixed_model(resolved)])
    return resolved.models or {
        name: pin_model(know_model(name, resolved.vendor, resolved.on_vendor_host)) for name in fixed
    }


def default_model(resolved: Resolved) -> str | None:
    vendor, models = resolved.vendor, _models(resolved)
    default = vendor.models.get("default") if vendor.models else (model_in_url(resolved) or "").replace("%model%", "")
    return default or (next(iter(models)) if len(models) == 1 else None)


def needs_model(resolved: Resolved) -> bool:
    """Whether a call cannot be made until a model is selected."""
    headers = [header.get("value") for header in resolved.vendor.headers.values()]
    templates = [resolved.body and resolved.body.tree, resolved.url and resolved.url.text, headers]
    return bool(resolved.models) or "model" in holes_in(templates)


def fixed_model(resolved: Resolved) -> str | None:
    """A model that the body names outright."""
    tree = resolved.body and resolved.body.tree
    model = tree.get("model") if isinstance(tree, dict) else None
    return model if isinstance(model, str) and "%" not in model else None


def model_in_url(resolved: Resolved) -> str | None:
    """The path's segment that names the model, or %model%."""
    path = resolved.url.path if resolved.url else ""
    return "%model%" if "%model%" in path else after_marker(path, resolved.vendor) or None


def default_max_tokens(resolved: Resolved) -> int:
    own = resolved.body and resolved.body.limit
    caps = [model.max_output for model in resolved.models.values() if model.max_output]
    asked = own if type(own) is int and own > 0 else min([DEFAULT_MAX_TOKENS, *caps])
    return min(asked, int(resolved.setting("maxtokensperrequest") or asked))


def _request(resolved: Resolved) -> RequestRules:
    vendor = resolved.vendor
    assert resolved.body
    fragments: list[Fragment] = []
    removed = [edit.location for edit in vendor.edits if not edit.value]
    for kind, variants in sorted(vendor.fragments.items()):
        for fragment in variants if any(variant.json for variant in variants) else ():
            for location in removed if fragment.json and kind in _REMOVABLE else ():
                fragment = replace(
                    fragment, json=Template(with_value(fragment.json and fragment.json.tree(), location, MISSING))
                )
            fragments.append(fragment)
    if "assistant" not in vendor.fragments and "messages" in holes_in(resolved.body.tree):
        fragments += [each for each in derived_fragments(vendor.reply) if each.kind not in vendor.fragments]
    return RequestRules(
        body=Template(canonical(resolved.body.tree)),
        max_tokens=default_max_tokens(resolved),
        image_tokens=int(vendor.request["imagetokens"]),
        instruction=vendor.instruction,
        fragments=tuple(fragments),
        params=tuple(callable_params(resolved)),
        strict=vendor.strict,
        object_answers_only=vendor.request.get("answers") == "objects",
        refuses_blanks=vendor.request.get("blanks") in ("false", "0"),
        roles_alternate=vendor.request.get("alternate") in ("true", "1"),
        signatures=tuple(vendor.request.get("signatures", "").lower().split()),
        fitting=fitting_rules(vendor.request),
    )
