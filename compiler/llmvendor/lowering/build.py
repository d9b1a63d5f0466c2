"""Builds the plan of a connection that has no errors."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import quote

from msgspec.structs import replace

from llmvendor.descriptor.tree import Element
from llmvendor.lowering.body import MISSING, canonical, with_value
from llmvendor.lowering.resolve import Resolved
from llmvendor.lowering.url import AWS_REGION, Url
from llmvendor.plan.files import seal
from llmvendor.plan.template import Template, escape
from llmvendor.plan.types import PLAN_FORMAT, Fragment, Http, Limits, Model, Plan, RequestRules, Signing
from llmvendor.plan.urls import is_loopback

DEFAULT_MAX_TOKENS = 4096


def build_plan(resolved: Resolved) -> Plan:
    vendor, llm = resolved.vendor, resolved.llm
    assert llm
    models = resolved.models or {name: Model(name) for name in [fixed_model(resolved)] if name}
    default = vendor.models.get("default") if vendor.models else (model_in_url(resolved) or "").replace("%model%", "")
    return seal(
        Plan(
            format=PLAN_FORMAT,
            hash="",
            name=llm.get("name"),
            vendor=vendor.name,
            provider=vendor.about.get("provider", vendor.name),
            http=_http(resolved),
            default_model=default or (next(iter(models)) if len(models) == 1 else None),
            models=tuple(models[name] for name in sorted(models)),
            limits=_limits(llm),
            request=_request(resolved),
            reply=vendor.reply,
            stream=vendor.stream,
            errors=vendor.errors,
        )
    )


def fixed_model(resolved: Resolved) -> str | None:
    """A model that the body names outright."""
    tree = resolved.body and resolved.body.tree
    model = tree.get("model") if isinstance(tree, dict) else None
    return model if isinstance(model, str) and "%" not in model else None


def model_in_url(resolved: Resolved) -> str | None:
    """The path's segment that names the model, or %model%."""
    marker, path = resolved.vendor.request.get("modelafter"), resolved.url.path if resolved.url else ""
    return "%model%" if "%model%" in path else (marker and path.partition(marker)[2].partition("/")[0]) or None


def default_max_tokens(resolved: Resolved) -> int:
    own = resolved.body and resolved.body.limit
    asked = own if type(own) is int and own > 0 else DEFAULT_MAX_TOKENS
    return min(asked, int(resolved.setting("maxtokensperrequest") or asked))


def _limits(llm: Element) -> Limits:
    def count(attribute: str) -> int | None:
        return int(llm.get(attribute) or 0) or None

    period: Any = llm.get("costperiod", "total")
    return Limits(
        timeout=float(llm.get("timeout", "600")),
        connect_timeout=float(llm.get("connecttimeout", "10")),
        idle_timeout=float(llm.get("idletimeout", "300")),
        retries=int(llm.get("retries", "2")),
        max_tokens=count("maxtokensperrequest"),
        requests_per_minute=count("maxrequestspermin"),
        concurrent=count("maxconcurrent"),
        cost_ceiling=float(llm.get("costceiling") or 0) or None,
        cost_period=period,
        shared=llm.flag("global"),
    )


def _with_holes(text: str) -> str:
    pieces = re.split(r"(%model%|%apikey%)", text)
    return "".join(piece if position % 2 else escape(piece) for position, piece in enumerate(pieces))


def _url_with_holes(text: str) -> str:
    scheme, _, rest = text.partition("://")
    host, slash, rest = rest.partition("/")
    return _with_holes(f"{scheme.lower()}://{host}{slash}{quote(rest, safe='%/:?&=@!$()*+,;~[]' + chr(39))}")


def stream_url(resolved: Resolved, url: Url) -> str | None:
    settings = {name: resolved.value_of(element, name) for name, element in resolved.vendor.stream_settings.items()}
    if not resolved.vendor.stream or "endpoint" in settings or not url.path.endswith(settings.get("replace") or "\0"):
        return settings.get("endpoint") if resolved.vendor.stream else None
    ending, _, query = settings.get("with", "").partition("?")
    query = "&".join(dict.fromkeys(filter(None, [*url.query.split("&"), query])))
    return url.text[: url.parts.end("path") - len(settings["replace"])] + ending + "?" * bool(query) + query


def _http(resolved: Resolved) -> Http:
    vendor, url = resolved.vendor, resolved.url
    assert url
    headers = [
        (vendor.header_spellings[name], _with_holes(resolved.value_of(header, "value")))
        for name, header in sorted(vendor.headers.items())
    ]
    reference = resolved.setting("apikeyref")
    key_ref = reference if reference.startswith(("env:", "file:")) else reference and f"env:{reference}"
    streams = stream_url(resolved, url)
    return Http(
        url=_url_with_holes(url.text),
        headers=tuple(headers),
        stream_url=streams and _url_with_holes(streams),
        key_ref=key_ref or None,
        signing=None if key_ref else _signing(resolved, url),
        model_prefix=vendor.request.get("modelprefix", ""),
    )


def _signing(resolved: Resolved, url: Url) -> Signing | None:
    """An inherited <signing> never sends AWS credentials to a gateway."""
    element = resolved.vendor.signing
    required = element is not None and (resolved.at_home or not element.source.shipped)
    if element is None or not (required or is_loopback(url.text)):
        return None
    in_host = AWS_REGION.search(url.host)
    return Signing(element.get("service"), element.get("region") or (in_host and in_host[1]) or None, not required)


def _request(resolved: Resolved) -> RequestRules:
    vendor = resolved.vendor
    assert resolved.body
    fragments: list[Fragment] = []
    removed = [edit.location for edit in vendor.edits if not edit.value]
    for kind, variants in sorted(vendor.fragments.items()):
        for fragment in variants if any(variant.json for variant in variants) else ():
            for location in removed if fragment.json and kind in ("streaming", "notools", "jsonmode") else ():
                fragment = replace(
                    fragment, json=Template(with_value(fragment.json and fragment.json.tree(), location, MISSING))
                )
            fragments.append(fragment)
    return RequestRules(
        body=Template(canonical(resolved.body.tree)),
        max_tokens=default_max_tokens(resolved),
        image_tokens=int(vendor.request["imagetokens"]),
        instruction=vendor.instruction,
        fragments=tuple(fragments),
        params=tuple(param for _, param in sorted(vendor.params.items())),
        strict=vendor.strict,
        object_answers_only=vendor.request.get("answers") == "objects",
    )
