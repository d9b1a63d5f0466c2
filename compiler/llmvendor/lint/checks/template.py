"""The request template's placeholders, and the values in it that the executor must own."""

import re
from typing import Any

from msgspec import Struct

from llmvendor.descriptor.jsonpath import path_text
from llmvendor.descriptor.jsontext import JsonText
from llmvendor.descriptor.structure import BAD_VALUE, MISSING_PART
from llmvendor.diagnostics.rule import Rule
from llmvendor.diagnostics.source import Span
from llmvendor.lowering.body import MISSING, hole_location, leaves, value_at
from llmvendor.lowering.build import fixed_model
from llmvendor.lowering.resolve import Resolved
from llmvendor.plan.paths import Location
from llmvendor.plan.template import HOLE, holes_in
from llmvendor.support.spelling import closest

FOREIGN_PLACEHOLDER = Rule(
    "foreign-placeholder",
    "error",
    """Placeholders are written %name%. One in another tool's style would be sent as it stands. Where the template
    has the real placeholder too, this is only a warning.""",
    '<requesttemplate>{"model": "«{{model}}¦%model%»", "messages": "%messages%"}</requesttemplate>',
    optional=True,
)
MISSING_PLACEHOLDER = Rule(
    "missing-placeholder",
    "error",
    """A template carries the prompt, as %input% or %messages% but not both, and the selected model. Otherwise the
    call succeeds, and answers another question than the one asked.""",
    '<requesttemplate>{"model": "%model%",\n'
    '  "messages": [{"role": "user", "content": "«Hello¦%input%»"}]}</requesttemplate>',
)
FIGHTS_EXECUTOR = Rule(
    "fights-executor",
    "error",
    """The template sets something that each call must decide, such as whether to stream, or asks for a reply in a form
    that llmvendor cannot read.""",
    '<requesttemplate>{"model": "%model%", «"stream": true, ¦»"messages": "%messages%"}</requesttemplate>',
    optional=True,
)

FOREIGN = re.compile(
    r"\$?\{\{\s*([\w.-]+)\s*\}\}"
    r"|\$\{([\w:.-]+)\}|\{([\w-]+)\}"
    r"|\$([A-Za-z_]\w+)|<(\w+)>"
    r"|%\s+(\w+)\s*%|%([A-Za-z_]{3,}\b)(?!%)|(?<![%\w])([a-z]{5,})%(?!\w)"
)
_MEANS = {
    "input": "input",
    "prompt": "input",
    "message": "input",
    "text": "input",
    "query": "input",
    "question": "input",
}
_MEANS |= {"userinput": "input", "messages": "messages", "model": "model", "modelname": "model", "apikey": "apikey"}


def source_of(resolved: Resolved, location: Location) -> tuple[JsonText, Location] | None:
    """The user's template or <set> that a place in the body came from, and the place inside it."""
    vendor = resolved.vendor
    edits = [edit for edit in reversed(vendor.edits) if edit.value and location[: len(edit.location)] == edit.location]
    in_template = vendor.template is not None and value_at(vendor.template.tree, location) is not MISSING
    edit = next((edit for edit in edits if not (edit.under_template and in_template)), None)
    text, inner = (edit.value, location[len(edit.location) :]) if edit else (vendor.template, location)
    return (text, inner) if text and not text.element.source.shipped else None


class TemplateVerdict(Struct):
    usable: bool = True
    """False if a mistake in the template would explain whatever else is wrong with the body."""
    has_prompt: bool = True
    reported: set[Span] = set()
    """The values of the body that were found at fault."""


def check(resolved: Resolved, endpoint_is_well_formed: bool) -> TemplateVerdict:
    vendor, body, verdict = resolved.vendor, resolved.body, TemplateVerdict()
    if resolved.lost("requesttemplate"):
        return TemplateVerdict(usable=False)
    if not vendor.template or not body:
        if resolved.llm:
            help = 'add <requesttemplate>{"prompt": "%input%"}</requesttemplate>, in the shape of the vendor\'s body'
            resolved.findings.add(
                MISSING_PART, resolved.layers[-1].span(), "a custom vendor needs a <requesttemplate>", help
            )
        return verdict
    text = vendor.template
    if not text.element.source.shipped:
        if not isinstance(body.tree, dict) and vendor.inherited_template:
            resolved.findings.add(BAD_VALUE, text.span(()), "the request must be a JSON object", "write {…}")
            return TemplateVerdict(usable=False)
        verdict = _check_placeholders(resolved, text)
    elif not {"input", "messages"} & set(holes_in(body.tree)):
        edit = next(
            edit for edit in reversed(vendor.edits) if "messages" in holes_in(value_at(text.tree, edit.location))
        )
        resolved.findings.add(
            MISSING_PLACEHOLDER, edit.element.value_span("at"), "this takes the prompt out of the body", "remove it"
        )
    if verdict.usable and endpoint_is_well_formed and not resolved.lost("endpoint", "header"):
        verdict.reported |= _check_model(resolved, text)
    for location, value in leaves(vendor.fragments.tree("streaming") or {"stream": True}):
        if value is True and len(location) == 1:
            verdict.reported |= _check_stream_flag(resolved, location, value_at(body.tree, location))
    return verdict


def _check_placeholders(resolved: Resolved, text: JsonText) -> TemplateVerdict:
    holes, inherited = holes_in(text.tree), resolved.vendor.inherited_template
    meant = set()
    for location, value in leaves(text.tree):
        if not isinstance(value, str) or value.isalnum():
            continue
        for found in FOREIGN.finditer(HOLE.sub(lambda hole: "\0" if hole[1] else "%", value)):
            name = found[found.lastindex or 0]
            hole = _MEANS.get(name.lower().replace("_", "").rpartition(".")[2])
            has_real = hole in holes or (hole in ("input", "messages") and bool({"input", "messages"} & set(holes)))
            if hole is None and found[0] == value and found.lastindex in (1, 2):
                hole, has_real = closest(name, resolved.reading.scope.names(), 1) or name, True
            if hole and (not has_real or found.lastindex in (1, 2)):
                span = _narrowed(text.span(location), found[0])
                may_be_jinja = has_real and found.lastindex == 1
                help = f'write %{hole}%, or add syntax="jinja"' if may_be_jinja else f"write %{hole}%"
                fix = f"%{hole}%" if not has_real and span.text == found[0] else None
                resolved.findings.add(
                    FOREIGN_PLACEHOLDER, span, f"nothing fills in {found[0]}", help, fix=fix, certain=not has_real
                )
                meant.add(hole)
    if meant & {"input", "messages", "model"} - set(holes):
        return TemplateVerdict(usable=False)
    if "input" in holes and "messages" in holes:
        location = next(location for location, value in leaves(text.tree) if "input" in holes_in(value))
        message, help = (
            "the template has both %input% and %messages%",
            "keep one: the conversation has the prompt in it",
        )
        resolved.findings.add(MISSING_PLACEHOLDER, text.span(location), message, help)
        return TemplateVerdict(reported={text.span(location)})
    if (usual := inherited and hole_location(inherited.tree, "messages")) and (
        own := hole_location(text.tree, "messages")
    ):
        if own[0] == usual[0] and len(own) > len(usual):
            help = f'write "%input%" for one turn\'s text, or "{usual[0]}": "%messages%" for them all'
            resolved.findings.add(MISSING_PLACEHOLDER, text.span(own), "%messages% is a list of whole turns", help)
            return TemplateVerdict(reported={text.span(own)})
    elif "input" not in holes and "messages" not in holes:
        help = "put %input% where the prompt goes, or %messages% for the conversation"
        resolved.findings.add(MISSING_PLACEHOLDER, text.element.span(), "the template never uses the prompt", help)
        return TemplateVerdict(has_prompt=False)
    return TemplateVerdict()


def _narrowed(span: Span, part: str) -> Span:
    at = span.text.find(part)
    return span if at < 0 or not span.exact else Span(span.source, span.start + at, span.start + at + len(part))


def _check_model(resolved: Resolved, text: JsonText) -> set[Span]:
    """Returns the values of the body that it reports."""
    vendor, url = resolved.vendor, resolved.url
    assert resolved.body
    if not url:
        return set()
    sent = "model" in holes_in(resolved.body.tree) or "%model%" in url.text + "".join(
        each.get("value") for each in vendor.headers.values()
    )
    fixed = fixed_model(resolved)
    others = [name for name in resolved.models if name != fixed]
    if fixed and not sent and (source := source_of(resolved, ("model",))):
        message = f"the template always asks for {fixed}, whichever model is selected"
        span = source[0].span(source[1])
        help = 'write "%model%", and list the model in <models>'
        resolved.findings.add(MISSING_PLACEHOLDER, span, message, help, certain=bool(others))
        return {span}
    if not sent and vendor.models and vendor.endpoint:
        in_url = [name for name in resolved.models if name in url.text or name.replace(":", "%3A") in url.text]
        wants_url = bool(resolved.base.endpoint and "%model%" in resolved.base.endpoint.get("endpoint"))
        if wants_url and vendor.routes(url.path) and (len(others) > 1 or not in_url):
            message = "the endpoint names one model, whichever is selected"
            span = vendor.endpoint.value_span("endpoint", *url.parts.span("path"))
            resolved.findings.add(
                MISSING_PLACEHOLDER,
                span,
                message,
                "write %model% in its place",
                certain=resolved.on_vendor_host or len(others) > 1,
            )
        elif len(others) > 1 and not wants_url and not vendor.api.get("shape"):
            span = vendor.models.span() if text.element.source.shipped else text.element.span()
            message = "several models are listed, but the selected one is never sent"
            resolved.findings.add(
                MISSING_PLACEHOLDER, span, message, "put %model% in the template, endpoint or a header"
            )
    return set()


def _check_stream_flag(resolved: Resolved, location: Location, value: Any) -> set[Span]:
    if value is MISSING or not (source := source_of(resolved, location)):
        return set()
    span, name = source[0].span(source[1]), path_text(location)
    streams_itself = (
        resolved.vendor.stream
        and not resolved.vendor.api.get("shape")
        and not resolved.vendor.fragments.tree("streaming")
    )
    if value is not False and not streams_itself:
        help = f'remove "{name}": a streaming call adds what it needs'
        note = "a blocking call would be answered with a stream"
        resolved.findings.add(
            FIGHTS_EXECUTOR, span, f'the template fixes "{name}", which each call decides', help, note=note
        )
        return {span}
    return set()
