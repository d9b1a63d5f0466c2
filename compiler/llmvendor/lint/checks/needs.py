"""What a program says that it will use, against what the vendor and its models can do."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from msgspec import Struct
from msgspec.structs import replace

from llmvendor.descriptor.tree import Element
from llmvendor.diagnostics.findings import Findings
from llmvendor.diagnostics.rule import Rule
from llmvendor.knowledge.claims import in_words, terms_of
from llmvendor.lint.checks.body_part import Written
from llmvendor.lint.checks.model_settings import Settings
from llmvendor.lowering.definition import Definition
from llmvendor.lowering.models import KnownModel, know_model, pin_model
from llmvendor.lowering.models_in_use import models_in_use
from llmvendor.lowering.resolve import Resolved
from llmvendor.plan.media import media_taken
from llmvendor.plan.request import Fragment

UNMET_NEED = Rule(
    "unmet-need",
    "error",
    """The attribute needs names an ability that the vendor's definition, or a listed model, is known to lack. It is a
    warning where the table's sources disagree, or where a gateway may give the model's name another meaning.""",
    '<llm name="main" apikeyref="MY_KEY" needs="tools forcedtool">\n  <llmvendor type="anthropic">\n'
    '    <models><model name="«claude-sonnet-5-6¦claude-haiku-5-5»"/></models>\n  </llmvendor>\n</llm>',
    optional=True,
)

_FRAGMENTS = {"tools": "tool", "forcedtool": "anytool", "schema": "schema"}


class Lack(Struct, frozen=True):
    ability: str
    reason: str
    certain: bool


def check(resolved: Resolved, body: Written) -> None:
    if resolved.llm and (needed := resolved.llm.words("needs")):
        report(resolved.findings, resolved.llm, lacking(needed, resolved, body))


def report(findings: Findings, llm: Element, lacks: Iterable[Lack]) -> None:
    for lack in lacks:
        word = re.search(rf"\b{lack.ability}\b", llm.get("needs"))
        span = llm.value_span("needs", *word.span()) if word else llm.value_span("needs")
        message = f"{lack.ability} is needed, but {lack.reason}"
        help = f"choose a vendor and a model that have it, or remove {lack.ability} from needs"
        findings.add(UNMET_NEED, span, message, help, certain=lack.certain)


def lacking(needed: Iterable[str], resolved: Resolved, body: Written, model: str | None = None) -> list[Lack]:
    """At most one for each ability, and a certain one if there is any. `model` narrows it to one of the models."""
    models = list(models_in_use(resolved).values())
    if model:
        models = [resolved.known.get(model) or know_model(model, resolved.vendor, resolved.on_vendor_host)]
    settings = Settings(resolved, body)
    lacks = []
    for ability in dict.fromkeys(needed):
        found = [_lack_of_model(ability, each, settings) for each in models]
        found += [_lack_of_vendor(ability, resolved.vendor, each) for each in [*models, None]]
        lacks += sorted(filter(None, found), key=lambda lack: not lack.certain)[:1]
    return lacks


def _lack_of_model(ability: str, model: KnownModel, settings: Settings) -> Lack | None:
    if ability in model.facts.lacks:
        return Lack(ability, f"{model.name} lacks it", ability in pin_model(model).lacks)
    if ability in model.facts.doubts:
        return Lack(ability, f"our sources disagree on whether {model.name} has it", False)
    implied = (ability, "tools") if ability == "forcedtool" else (ability,)
    for claim in model.facts.refuses:
        first, *circumstances = terms_of(claim)
        if first.setting in implied and settings.hold(tuple(circumstances), model):
            return Lack(ability, f"{model.name} refuses {in_words(claim)}", model.sure)
    return None


def _lack_of_vendor(ability: str, vendor: Definition, model: KnownModel | None) -> Lack | None:
    title = vendor.about.get("title", "the vendor")
    if not _can_send(ability, vendor, None):
        return Lack(ability, f"{title} has no way to send it", True)
    if model and not _can_send(ability, vendor, model.name):
        return Lack(ability, f"{title} has no way to send it to {model.name}", model.listed)
    return None


def _can_send(ability: str, vendor: Definition, model: str | None) -> bool:
    """As in a call, the first fragment that applies decides. With no model, it is enough that one model could."""

    def applies(fragment: Fragment) -> bool:
        if not fragment.models:
            return True
        return any(fnmatchcase(model, each) for each in fragment.models) if model else fragment.json is not None

    fragments = tuple(filter(applies, vendor.fragments.get(_FRAGMENTS.get(ability, "media"), ())))
    if ability in _FRAGMENTS:
        return bool(fragments and fragments[0].json)
    # Those that remain are for this model, so a refusal among them counts.
    return ability in media_taken(tuple(replace(fragment, models=()) for fragment in fragments))
