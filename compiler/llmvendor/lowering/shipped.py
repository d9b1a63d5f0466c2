"""The shipped vendors. Each file is read once a process, and only if it is needed."""

from __future__ import annotations

from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import Any, NamedTuple

from lxml import etree

from llmvendor.descriptor.placeholders import NO_VARIABLES
from llmvendor.descriptor.tree import Element
from llmvendor.descriptor.xml import parse
from llmvendor.diagnostics.findings import Findings
from llmvendor.diagnostics.source import Source
from llmvendor.knowledge.data import names_in, read_data
from llmvendor.lowering.definition import Definition
from llmvendor.lowering.layer import apply_identity, apply_layer
from llmvendor.lowering.reading import Reading

FAMILIES = ("openai", "anthropic", "google", "bedrock")


class _Heading(NamedTuple):
    parent: str | None
    about: dict[str, str]


@cache
def vendor_names() -> list[str]:
    return names_in("", ".xml")


@cache
def _element(name: str) -> Element:
    source = Source(f"vendors/{name}.xml", read_data(f"{name}.xml"))
    source.shipped = True
    [element] = parse(source, Findings()) or []
    return element


def _reading() -> Reading:
    """The tests lint every shipped file, so nothing is found here."""
    return Reading(NO_VARIABLES, Findings())


@cache
def shipped(name: str) -> Definition:
    element = _element(name)
    parent = Definition() if name == "custom" else shipped(element.get("extends", "custom"))
    vendor = apply_layer(parent, element, _reading())
    vendor.name = name
    return vendor


@cache
def in_dialect_of(family: str, provider: str) -> Definition:
    """A provider's hosts, headers and prices on another dialect that it also serves."""
    vendor = shipped(family).derive()
    chain = [provider]
    while parent := _element(chain[0]).get("extends"):
        chain.insert(0, parent)
    for name in chain:
        apply_identity(vendor, _element(name), _reading())
    vendor.about = vendor.about | {name: shipped(family).about[name] for name in ("family", "route")}
    vendor.api["keyheaders"] = f"{shipped(provider).api.get('keyheaders', '')} {vendor.api.get('keyheaders', '')}"
    vendor.name = provider if shipped(provider).endpoint else family
    return vendor


@cache
def listing(attribute: str) -> dict[str, list[str]]:
    """The words of one attribute of each vendor's <about>."""
    abouts = {name: _heading(name).about for name in vendor_names()}
    return {name: about[attribute].split() for name, about in abouts.items() if attribute in about}


@cache
def _heading(name: str) -> _Heading:
    """Straight from lxml, as nothing here needs a place in the file."""
    root = etree.fromstring(read_data(f"{name}.xml"))
    about: Any = next(root.iterchildren("about"), {})
    return _Heading(None if name == "custom" else root.get("extends", "custom"), dict(about.items()))


def inherited_words(name: str, attribute: str) -> list[str]:
    """A vendor's `family` or `route`, which saves lowering one that is only a candidate."""
    parent, about = _heading(name)
    return inherited_words(parent, attribute) if parent and attribute not in about else about.get(attribute, "").split()


def has_route(name: str, path: str) -> bool:
    return any(fits(path, pattern) for pattern in inherited_words(name, "route"))


@lru_cache(maxsize=1024)
def _literal_ends(pattern: str) -> tuple[str, str]:
    return pattern.replace("[", "*").split("*")[0], pattern.replace("]", "*").split("*")[-1]


def fits(text: str, pattern: str) -> bool:
    """A pattern's literal ends rule most texts out without compiling it."""
    start, end = _literal_ends(pattern)
    return text.startswith(start) and text.endswith(end) and (text == pattern or fnmatchcase(text, pattern))


@cache
def _patterns(attribute: str) -> list[tuple[str, str, str]]:
    """Each with its vendor and its literal end."""
    return [(name, each, _literal_ends(each)[1]) for name, patterns in listing(attribute).items() for each in patterns]


@lru_cache(maxsize=1024)
def vendors_by(attribute: str, text: str) -> list[str]:
    names = [name for name, pattern, end in _patterns(attribute) if text.endswith(end) and fits(text, pattern)]
    return list(dict.fromkeys(names))


def vendors_at(host: str) -> list[str]:
    """`host` is in lower case, with the port if it is not the scheme's own."""
    return vendors_by("hosts", host)
