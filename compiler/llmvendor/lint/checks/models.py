"""The list of models, and whether each is served where the descriptor looks for it."""

import re

from llmvendor.descriptor.structure import MISSING_PART
from llmvendor.diagnostics.rule import Rule
from llmvendor.diagnostics.source import Span
from llmvendor.knowledge.claims import route_at, routes
from llmvendor.knowledge.hosts import Cloud, cloud_at
from llmvendor.lint.checks.model_names import UNKNOWN_MODEL, NameCheck
from llmvendor.lint.checks.template import source_of
from llmvendor.lowering.build import fixed_model
from llmvendor.lowering.layer import report_repeats
from llmvendor.lowering.models import KnownModel
from llmvendor.lowering.models_in_use import models_in_use
from llmvendor.lowering.resolve import Resolved
from llmvendor.support.spelling import closest, did_you_mean, is_typo

DEFAULT_MODEL = Rule(
    "default-model",
    "error",
    "The default must be one of the listed models. A list of several with no default is a warning.",
    '<models default="gpt-6-«lnua¦luna»"><model name="gpt-6-luna"/></models>',
)
UNSERVED_MODEL = Rule(
    "unserved-model",
    "error",
    """The model exists, but cannot answer at this endpoint: it is not a chat model, is served on another route or in
    other regions, or needs an inference profile. Behind a gateway this is a warning.""",
    '<llmvendor type="bedrock">\n  <models><model name="«¦us.»anthropic.claude-sonnet-4-6"/></models>\n</llmvendor>',
    optional=True,
)
RETIRED_MODEL = Rule(
    "retired-model",
    "warning",
    """The model is retired, or will be within 90 days. That is judged by the date of the shipped table and not by
    the clock, so that a build gives the same result on any day.""",
    '<models><model name="«gpt-4o¦gpt-5.5»"/></models>',
)


def check(resolved: Resolved, fits_family: bool, url_is_sound: bool) -> list[KnownModel]:
    """Returns the models that can be called, whose settings are worth checking."""
    typos: set[str | None] = set()
    spans = _spans(resolved) if fits_family else {}
    named = [(models_in_use(resolved)[name], span) for name, span in spans.items()]
    usable = [model for model, span in named if check_model(resolved, model, span, url_is_sound, typos)]
    _check_list(resolved, typos)
    return usable


def check_model(resolved: Resolved, model: KnownModel, span: Span, url_is_sound: bool, typos: set[str | None]) -> bool:
    """Whether it can be called. What a wrong name was probably meant to be is added to `typos`."""
    if url_is_sound and _is_of_another_region(resolved, model, span):
        return False
    names = NameCheck(resolved, model, span)
    if resolved.on_vendor_host and not model.like and names.is_wrong():
        typos.add(names.meant)
    elif model.like and not model.listed:
        help = did_you_mean(closest(model.like, model.table.models), "`llmvendor models VENDOR` lists them")
        resolved.findings.add(UNKNOWN_MODEL, span, f"{model.name} is like {model.like}, which we do not know", help)
    elif not (model.borrowed and resolved.on_vendor_host):  # A reseller has its own dates and ways.
        check_retirement(resolved, model, span)
        return not url_is_sound or _is_served(resolved, model, span)
    return False


def _spans(resolved: Resolved) -> dict[str, Span]:
    """Where each model in use is named."""
    vendor = resolved.vendor
    if resolved.known and vendor.models:
        return {each.get("name"): each.value_span("name") for each in vendor.models.children if each.get("name")}
    if fixed_model(resolved):
        source = source_of(resolved, ("model",))
        return {name: source[0].span(source[1]) for name in models_in_use(resolved)} if source else {}
    own = vendor.endpoint if vendor.endpoint and not vendor.endpoint.source.shipped else None
    return {name: own.value_span("endpoint") for name in models_in_use(resolved)} if own else {}


def _check_list(resolved: Resolved, typos: set[str | None]) -> None:
    models, findings = resolved.vendor.models, resolved.findings
    if models is None:
        return
    names, default = list(resolved.models), models.attributes.get("default")
    report_repeats(models.children, "name", resolved.findings)
    if models.lost("model", "default"):
        return
    if not names:
        help = f'add <model name="{default or "…"}"/>, or remove <models> to allow any model'
        findings.add(MISSING_PART, models.span(), "<models> lists no model", help)
    elif default is not None and default not in names and default not in typos:
        meant = closest(default, names) or (names[0] if len(names) == 1 else None)
        help = did_you_mean(meant, f"list it, or choose one of {', '.join(names)}")
        fix = meant if meant and is_typo(default, meant) and not resolved.known[meant].table.find(default) else None
        findings.add(
            DEFAULT_MODEL, models.value_span("default"), f"the default model {default} is not listed", help, fix=fix
        )
    elif default is None and len(names) > 1:
        message = "several models are listed, and none is the default"
        findings.add(DEFAULT_MODEL, models.span(), message, f'add default="{names[0]}"', certain=False)


def check_retirement(resolved: Resolved, model: KnownModel, span: Span) -> None:
    facts = model.facts
    if model.listed and model.table.is_leaving(facts):
        tense = "was retired" if facts.retires <= model.table.date else "retires"
        when = f"{tense} on {facts.retires}" if facts.retires else "is retired"
        help = f"move to {facts.successor or 'a current model'}"
        resolved.findings.add(RETIRED_MODEL, span, f"{model.like or model.name} {when}", help)


def _is_served(resolved: Resolved, model: KnownModel, span: Span) -> bool:
    url, facts, name = resolved.url, model.facts, model.name
    route = route_at(url.path) if url else ""

    def report(message: str, help: str, certain: bool = model.sure) -> bool:
        resolved.findings.add(UNSERVED_MODEL, span, message, help, certain=certain)
        return False

    if facts.kind != "chat" and route:
        starter = resolved.vendor.about.get("starter")
        help = f"choose a chat model, such as {starter}" if starter else "choose a chat model"
        return report(
            f"{name} is not a chat model: its kind is {facts.kind}", help, model.sure and "kind" not in facts.doubts
        )
    if route and facts.routes and route not in facts.routes:
        right = routes()[facts.routes[0]]
        help = f"use an endpoint that ends in {right.endings[0]}, or choose another model"
        return report(
            f"{name} is served only on {right.title}, not on {routes()[route].title}",
            help,
            model.sure and "routes" not in facts.doubts,
        )
    cloud, region = _region(resolved)
    if region and facts.regions and region not in facts.regions:
        help = f"write one of these in the endpoint's host and path: {', '.join(facts.regions)}"
        return report(f"{name} is not served in {region}", help, model.sure and "regions" not in facts.doubts)
    if region and facts.needs_profile and name in model.table.models and region not in facts.on_demand:
        profiles = _profiles(model, name, cloud, region)
        help = f"write {' or '.join(profiles)}" if profiles else "name a profile that has it, in a region that has that"
        certain = model.sure and "profile" not in facts.doubts
        return report(f"{name} is served only through an inference profile", help, certain)
    return True


def _is_of_another_region(resolved: Resolved, model: KnownModel, span: Span) -> bool:
    """The name says so, whether or not we know the model."""
    (cloud, region), name = _region(resolved), model.name
    home = re.search(cloud.region_in_model, name) if region and cloud.region_in_model else None
    prefix, _, bare = name.partition(".")
    if home and home[1] != region:
        message, help = f"this model is in {home[1]}, but the endpoint is in {region}", _move_to(resolved, home[1])
    elif region and prefix in cloud.profiles and prefix not in cloud.profiles_in(region):
        message = f"the inference profile {name} cannot be called from the region {region}"
        others = _profiles(model, bare, cloud, region)
        help = _move_to(resolved, cloud.profiles[prefix][0]) + (f", or write {others[0]}" if others else "")
    else:
        return False
    resolved.findings.add(UNSERVED_MODEL, span, message, help)
    return True


def _region(resolved: Resolved) -> tuple[Cloud, str]:
    host = resolved.url.host if resolved.url and resolved.on_vendor_host else ""
    return cloud_at(host), cloud_at(host).region_of(host)[0]


def _profiles(model: KnownModel, bare: str, cloud: Cloud, region: str) -> list[str]:
    return [name for prefix in cloud.profiles_in(region) if model.table.exactly(name := f"{prefix}.{bare}")]


def _move_to(resolved: Resolved, region: str) -> str:
    endpoint = resolved.vendor.endpoint
    variable = re.match(r"https://[^/%]*%(\w+)%", endpoint.get("endpoint")) if endpoint else None
    if variable:
        return f'set <variable name="{variable[1]}" value="{region}"/>'
    return f"put a region such as {region} in the endpoint"
