"""Lowers <request> and <param>."""

from __future__ import annotations

import re
from typing import Any

from msgspec import json
from msgspec.structs import replace

from llmvendor.descriptor.structure import BAD_VALUE, UNKNOWN_NAME
from llmvendor.descriptor.tree import Element
from llmvendor.lowering.definition import Definition
from llmvendor.lowering.fragments import Fragments
from llmvendor.lowering.reading import Reading
from llmvendor.lowering.strict_rules import strict_rules
from llmvendor.plan.request import Fragment, Param
from llmvendor.plan.template import FRAGMENT_HOLES, IMAGE_TYPES, Template, escape, holes_in
from llmvendor.support.spelling import closest, did_you_mean

PATCHES = ("system", "tools", "notools", "anytool", "onetool", "schema", "jsonmode", "cachemark", "streaming")
# Without one hole from each group, a fragment would drop what the caller gave.
_NEEDED = {
    "system": ["system"],
    "plain": ["text"],
    "user": ["parts text"],
    "text": ["text"],
    "image": ["data"],
    "media": ["data url text"],
    "assistant": ["text"],
    "toolcall": ["name", "arguments argumentstext"],
    "firstcall": ["name", "arguments argumentstext"],
    "mediaresult": ["text", "media"],
    "toolresult": ["text"],
    "toolerror": ["text"],
    "tool": ["name", "schema"],
    "tools": ["tools"],
    "onetool": ["name"],
    "schema": ["schema schematext"],
}


def apply_request(vendor: Definition, element: Element, reading: Reading) -> None:
    vendor.request |= element.attributes
    own: dict[str, tuple[Fragment, ...]] = {}
    for child in element.children:
        if child.name == "maxtokens":
            vendor.limit_at = reading.location(child, "at", names_only=True)
            words = re.finditer(r"\S+", child.get("also"))
            also = [reading.location(child, "also", reading.path(child, "also", word.span()), True) for word in words]
            vendor.limit_also = tuple(filter(None, also))
        elif child.name == "instruction":
            vendor.instruction = escape(" ".join(child.text.split())).replace("%%schematext%%", "%schematext%")
            if "%schematext%" not in child.text:
                reading.report_definition(child.span(), "the instruction does not show the schema", "add %schematext%")
        elif child.name == "reroute":
            vendor.reroute = child
        elif child.name == "strict":
            vendor.strict = strict_rules(child)
        else:
            earlier = own.get(child.name, ())
            if earlier and not earlier[-1].models and child.name != "media":
                message = f"this <{child.name}> is never used: an earlier one is for every model"
                reading.report_definition(
                    child.span(), message, 'give the earlier one models="…", or remove one of the two'
                )
            own[child.name] = (*earlier, _fragment(vendor, child, reading))
    if "toolresult" in own and "toolerror" not in own | vendor.fragments:
        own["toolerror"] = tuple(map(_as_error, own["toolresult"]))
    if own.keys() & {"image", "media", "user"}:
        own["media"] = (*own.get("media", ()), *_hiding(own), *vendor.fragments.get("media", ()))
    own.pop("image", None)
    vendor.fragments = Fragments(vendor.fragments | own)


def _as_error(result: Fragment) -> Fragment:
    """Most APIs have no flag for a tool that failed, so the text says it."""
    marked = result.json and result.json.text.replace(b'"%text%"', b'"Error: %text%"')
    return replace(result, kind="toolerror", json=Template(json.decode(marked)) if marked else None)


def _hiding(own: dict[str, tuple[Fragment, ...]]) -> list[Fragment]:
    """What stands between a layer's <media> and the inherited.

    Its <image> is a <media> that hides the others for images. Its <user> hides those that it has no place for.
    """
    hiding = [replace(each, kind="media", types=IMAGE_TYPES) for each in own.get("image", ())]
    hidden = ["image/*"] if hiding else []
    if any(each.json and not each.json.uses("parts") for each in own.get("user", ())):
        hidden += ["application/*", "text/*", "audio/*", "video/*"]
    return [*hiding, Fragment("media", types=tuple(hidden))] if hidden else []


def _fragment(vendor: Definition, element: Element, reading: Reading) -> Fragment:
    kind = element.name
    template = reading.template(element, FRAGMENT_HOLES[kind])
    if template and not element.unreadable:
        used = holes_in(template.tree())
        for group in _NEEDED.get(kind, ()):
            if not any(hole in used for hole in group.split()):
                wanted = " or ".join(f"%{hole}%" for hole in group.split())
                reading.report_definition(
                    element.span(), f"<{kind}> does not use {wanted}", f"put {wanted} where the vendor reads it"
                )
        if kind == "media" and ("url" in used) != ("urls" in element.attributes):
            message, help = (
                "a <media> with urls uses %url%, and no other does",
                'write both urls="https" and %url%, or neither',
            )
            reading.report_definition(element.span(), message, help)
        if kind in PATCHES:
            _check_patch(template, element, reading)
    if not element.text.strip() and "besidetools" in element.attributes:
        template = Template(inherited) if (inherited := vendor.fragments.tree(kind)) else None
    own_message, beside_tools = element.get("as") == "message", element.flag("besidetools", True)
    fragment = Fragment(kind, template, element.words("models"), own_message, beside_tools, element.flag("history"))
    image_tokens = int(element.get("imagetokens") or 0) or None
    return replace(
        fragment,
        image_tokens=image_tokens,
        types=element.words("types"),
        urls=element.words("urls"),
        needs_text=element.flag("needstext"),
    )


def _check_patch(patch: Template, element: Element, reading: Reading) -> None:
    if not isinstance(patch.tree(), dict):
        message = f"<{element.name}> is a patch for the body, so it must be a JSON object"
        reading.report_definition(element.text_span(), message, 'write {"field": …}')


def apply_param(vendor: Definition, element: Element, reading: Reading) -> None:
    name = element.get("name")
    if element.text.strip():
        if not (patch := reading.template(element, ("value",))):
            return
        _check_patch(patch, element, reading)
        if element.get("type") != "boolean" and not patch.uses("value") and not element.unreadable:
            reading.report_definition(element.span(), f"the patch of {name} does not use %value%", "put %value% in it")
        least, most = element.number("min"), element.number("max")
        if least is not None and most is not None and least > most:
            reading.report_definition(
                element.value_span("min"), f"no value of {name} is allowed: min is above max", "swap them"
            )
        kind: Any = element.get("type", "string")
        vendor.params[name] = Param(name, kind, patch, None, element.words("values"), least, most)
    elif name not in vendor.params:
        meant = closest(name, vendor.params)
        declared = f"it declares {', '.join(vendor.params) or 'none'}; any other field can be given with <set>"
        message = f"the vendor declares no parameter {name}"
        reading.findings.add(
            UNKNOWN_NAME,
            element.value_span("name"),
            message,
            did_you_mean(meant, declared),
            guess=meant,
        )
        return
    elif "value" not in element.attributes and not element.written:
        reading.report_definition(element.span(), f"the parameter {name} is given no value", 'add value="…"')
    if "value" in element.attributes:
        param = vendor.params[name]
        value = param.parse(element.get("value"))
        if wanted := param.fault(value):
            meant = closest(str(value), param.values)
            help = did_you_mean(meant, f"write {wanted}")
            reading.findings.add(BAD_VALUE, element.value_span("value"), f"{name} must be {wanted}", help, guess=meant)
        else:
            vendor.params[name] = replace(param, value=value)
