"""The shipped vendors as users see them: a summary and a starter descriptor of each."""

from llmvendor.descriptor.jsonpath import path_text
from llmvendor.descriptor.placeholders import PLACEHOLDER, RESERVED
from llmvendor.lowering.definition import Definition
from llmvendor.lowering.models import know_model
from llmvendor.lowering.shipped import FAMILIES, shipped, vendor_names
from llmvendor.plan.media import media_taken
from llmvendor.plan.urls import STAND_IN, is_loopback

_ROOM = 32_000
"""Output tokens. Reasoning counts towards the limit, and can use up the default before any answer."""
_CUSTOM = """\
<llm name="main" apikeyref="env:MY_API_KEY">
  <llmvendor type="custom" endpoint="https://llm.example.com/generate">
    <header name="Authorization" value="Bearer %apikey%"/>
    <requesttemplate>{"prompt": "%input%", "max_tokens": %maxtokens%}</requesttemplate>
    <responsetemplate>result.text</responsetemplate>
  </llmvendor>
</llm>"""


def _schema_mode(vendor: Definition) -> str:
    variants = vendor.fragments.get("schema", ())
    if not any(variant.json for variant in variants):
        return "prompt"
    return "by model" if len(variants) > 1 else "native" if variants[0].beside_tools else "native without tools"


def summaries() -> list[dict[str, str]]:
    return [
        {
            "name": vendor.name,
            "title": vendor.about["title"],
            "dialect": vendor.reply.turn.dialect,
            "stream": vendor.stream.framing if vendor.stream else "no",
            "tools": "yes" if vendor.fragments.tree("tool") else "no",
            "images": "yes" if "images" in media_taken(vendor.fragments.get("media", ())) else "no",
            "schema": _schema_mode(vendor),
            "prices": "yes" if "catalog" in vendor.about else "no",
            "tested": vendor.about["tested"],
            "unverified": vendor.about.get("unverified", ""),
            "endpoint": vendor.endpoint.get("endpoint") if vendor.endpoint else "",
        }
        for vendor in map(shipped, vendor_names())
        if vendor.about
    ]


def starter(name: str) -> str:
    if name == "custom":
        return _CUSTOM
    name = shipped(name).about.get("successor", name)
    vendor = shipped(name)
    model = vendor.about.get("starter", STAND_IN)
    limit = min(_ROOM, know_model(model, vendor, True).facts.max_output or _ROOM)
    endpoint = vendor.endpoint.get("endpoint") if vendor.endpoint else ""
    key = "" if is_loopback(endpoint) else f' apikeyref="env:{next(iter(vendor.listed("key")), "MY_API_KEY")}"'
    base = f'type="{name}"' if name in FAMILIES else f'extends="{name}"'
    base += "" if endpoint else ' endpoint="https://llm.example.com/v1/chat/completions"'
    variables = [each for each in PLACEHOLDER.findall(endpoint) if each not in RESERVED]
    lines = [
        f'<llm name="main"{key} maxtokensperrequest="{limit}">',
        f"  <llmvendor {base}>",
        *(f'    <variable name="{each}" value="{vendor.variables.get(each, STAND_IN)}"/>' for each in variables),
        f'    <set at="{path_text(vendor.limit_at)}">{limit}</set>',
        f'    <models><model name="{model}"/></models>',
        "  </llmvendor>",
        "</llm>",
    ]
    return "\n".join(lines)
