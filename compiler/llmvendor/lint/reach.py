"""Every host and model that a connection can reach, and where the user's files name it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from msgspec import DecodeError, json

from llmvendor.descriptor.tree import Element
from llmvendor.diagnostics.source import Span
from llmvendor.knowledge.hosts import model_headers
from llmvendor.lint.checks.template import source_of
from llmvendor.lowering.body import hole_location, leaves
from llmvendor.lowering.charges import any_glob
from llmvendor.lowering.definition import Definition
from llmvendor.lowering.fragments import VENDORS_KEPT
from llmvendor.lowering.http import rerouted, stream_url
from llmvendor.lowering.resolve import Resolved
from llmvendor.lowering.shipped import shipped, vendors_at
from llmvendor.lowering.url import Url, split_url
from llmvendor.lowering.url_models import model_in_path
from llmvendor.plan.paths import Location
from llmvendor.plan.template import holes_in

_Named = tuple[str | None, Span]
"""None is any model that a call cares to name."""
_IN_QUERY = re.compile(r"[?&]model=([^&#]+)")


def endpoints(resolved: Resolved) -> list[tuple[Url, Span]]:
    """The endpoint, and the stream's if that is on another host."""
    found: dict[str, tuple[Url, Span]] = {}
    for url, element in _urls(resolved):
        if url.host and url.host not in found:
            found[url.host] = url, _span(resolved, element, "endpoint", *url.parts.span("name"))
    return list(found.values())


def named_models(resolved: Resolved) -> Iterator[_Named]:
    """Those that it lists, and those that its URLs, body, fragments, parameters and headers put where one is read."""
    for element in resolved.vendor.models.children if resolved.vendor.models else ():
        if name := element.get("name"):
            yield name, _span(resolved, element, "name")
    # A custom definition that calls a known host is read there as that host's vendor reads it.
    readers = [resolved.vendor, resolved.base, *map(shipped, vendors_at(resolved.url.host) if resolved.url else ())]
    for text, span in (*_in_urls(resolved, readers), *_in_bodies(resolved, readers), *_in_headers(resolved)):
        if text is None or set(holes_in(text)) - {"model"}:
            yield None, span
        elif text != "%model%":
            yield from ((text.replace("%model%", name), span) for name in resolved.models or ["%model%"])


def _span(resolved: Resolved, element: Element, attribute: str, *bounds: int) -> Span:
    return _inheritance(resolved) if element.source.shipped else element.value_span(attribute, *bounds)


def _inheritance(resolved: Resolved) -> Span:
    first = resolved.layers[0]
    return first.value_span("extends" if "extends" in first.attributes else "type")


def _urls(resolved: Resolved) -> Iterator[tuple[Url, Element]]:
    vendor, url = resolved.vendor, resolved.url
    if not url or not vendor.endpoint:
        return
    for each in filter(None, (url, rerouted(resolved, url))):
        yield each, vendor.endpoint
        if streams := stream_url(resolved, each):
            yield split_url(streams), vendor.stream_settings.get("endpoint") or vendor.endpoint


def _in_urls(resolved: Resolved, readers: list[Definition]) -> Iterator[tuple[str, Span]]:
    for url, element in _urls(resolved):
        in_path = [model_in_path(url.path, reader) for reader in readers]
        names = [*in_path, *map(unquote, _IN_QUERY.findall(url.text))]
        yield from ((name, _span(resolved, element, "endpoint")) for name in names if name not in ("", "%model%"))


def _model_fields(readers: list[Definition]) -> list[str]:
    """Patterns for the dotted names of the fields that name a model. A tool in a list may have its own."""
    fields = {"model", "*.[0-9]*.model"}
    for reader in readers:
        template = reader.template
        if template and template.element.source.shipped and (location := hole_location(template.tree, "model")):
            fields.add(_dotted(location))
        fields.update(_charged_models(reader.billing))
    return sorted(fields)


@lru_cache(maxsize=VENDORS_KEPT)
def _charged_models(billings: tuple[Element, ...]) -> list[str]:
    """The fields that name the vendor's own fallback models."""
    charges = [charge for billing in billings for charge in billing.all("charge")]
    names = {charge.get("name") for charge in charges if charge.get("is") == "model"}
    return [field for charge in charges if charge.get("name") in names for field in charge.words("at")]


def _dotted(location: Location) -> str:
    return ".".join(map(str, location))


def _strings_at(tree: Any, fields: Sequence[str]) -> Iterator[tuple[Location, str]]:
    matches = any_glob(" ".join(fields)).match
    return ((place, value) for place, value in leaves(tree) if isinstance(value, str) and matches(_dotted(place)))


def _in_bodies(resolved: Resolved, readers: list[Definition]) -> Iterator[tuple[str, Span]]:
    fields, vendor = _model_fields(readers), resolved.vendor
    for location, text in _strings_at(resolved.body and resolved.body.tree, fields):
        if text != "%model%":
            source = source_of(resolved, location)
            yield text, source[0].span(source[1]) if source else _inheritance(resolved)
    for element in (element for layer in resolved.layers for element in layer.walk()):
        fragments = vendor.fragments.get(element.name, ())
        trees = [fragment.json.tree() for fragment in fragments if fragment.json]
        if element.name == "param" and (param := vendor.params.get(element.get("name"))):
            trees = [param.filled(value) for value in param.values] or [param.patch.tree()]
        yield from ((text, element.span()) for tree in trees for _, text in _strings_at(tree, fields))


def _in_headers(resolved: Resolved) -> Iterator[tuple[str | None, Span]]:
    """On any host, since a company may run the gateway itself."""
    for name, header in resolved.vendor.headers.items():
        if (fields := model_headers().get(name)) is not None:
            span = _span(resolved, header, "value")
            yield from ((model, span) for model in _in_header(resolved.value_of(header, "value"), fields))


def _in_header(value: str, fields: tuple[str, ...]) -> list[str | None]:
    """What is not JSON is a model, or the name of a config that the gateway keeps, which stands for its models."""
    if not value.startswith(("{", "[")):
        return [value] if value else []
    try:
        return [model for _, model in _strings_at(json.decode(value), fields)]
    except (DecodeError, UnicodeError, RecursionError):
        return [None]
