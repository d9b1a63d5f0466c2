"""The shipped facts about request fields: vendors/facts/SHAPE/common.xml, and VENDOR.xml beside it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from typing import Any

from lxml import etree
from msgspec import Struct
from msgspec.structs import replace

from llmvendor.descriptor.jsonpath import parse_path
from llmvendor.knowledge.data import names_in, read_data
from llmvendor.knowledge.shapes import Form
from llmvendor.plan.paths import Path
from llmvendor.support.spelling import squashed

_FIRST_NAMES = re.compile(r"(?:^|\|)\s*(\w+)")
_NAME = re.compile(r"[\w-]+")
_BRACKETS = re.compile(r"\[[^\]]*\]")


class Fact:
    """The attributes of a <field>, or of a <header> among the shipped facts."""

    def __init__(self, attributes: dict[str, str], routes: Path | None = None) -> None:
        self.attributes, self._routes = attributes, routes

    @cached_property
    def first_names(self) -> frozenset[object]:
        """The top-level fields that it is about. Most facts are passed over by these, with their paths unparsed."""
        if self._routes is None:
            return frozenset(_FIRST_NAMES.findall(self.get("at")))
        return frozenset(route[0] for route in self._routes if route)

    @cached_property
    def names_on_the_way(self) -> list[set[str]]:
        """For each path, squashed names that a body must have somewhere for the fact to find anything in it."""
        if self._routes is None:
            routes = [_NAME.findall(path) for path in _BRACKETS.sub(".", self.get("at")).split("|")]
        else:
            routes = [[step for step in route if isinstance(step, str)] for route in self._routes]
        return [set(map(squashed, route[:-1] if self.get("is") == "required" else route)) for route in routes]

    @cached_property
    def form(self) -> Form:
        numbers: dict[str, Any] = {name: self.number(name) for name in ("min", "max", "minlength", "maxlength")}
        return Form(values=tuple(self.words("values")), pattern=self.get("pattern"), keys=self.get("keys"), **numbers)

    @property
    def routes(self) -> Path:
        return parse_path(self.get("at"))[0] if self._routes is None else self._routes

    @property
    def plain_routes(self) -> list[list[str]]:
        """The paths split at their dots, which is enough to suggest a spelling and spares the parser."""
        return [path.strip().split(".") for path in self.get("at").split("|")]

    @property
    def citation(self) -> str:
        source, date = self.get("source"), self.get("date")
        return f"source: {', '.join(filter(None, (source, date)))}" if source else ""

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def flag(self, attribute: str) -> bool:
        return self.get(attribute) in ("true", "1")

    def number(self, attribute: str) -> float | None:
        return float(text) if (text := self.get(attribute)) else None

    def words(self, attribute: str) -> list[str]:
        return self.get(attribute).split()


class Dossier(Struct, frozen=True, eq=False):
    """What is known of one vendor's API in one dialect. The strings are attributes of the file's root."""

    facts: tuple[Fact, ...] = ()
    """The most particular come first."""
    headers: tuple[Fact, ...] = ()
    request: str = ""
    """The vendor's own request shape, where that is not the dialect's."""
    beta: str = ""
    """The request shape under a beta header."""
    betaheader: str = ""
    unknown: str = ""
    """What a field that the shape lacks gets: an "error" or a "warning". By default only a likely slip does."""
    host: str = ""
    """Its name in a shape that marks fields as for one host only."""
    lenient: str = ""
    """If set, it takes schemas in strict mode that the dialect's owner refuses."""


def bearing_on(facts: Iterable[Fact], fields: frozenset[str], names: frozenset[str]) -> list[Fact]:
    """Those that start at one of a body's top-level `fields`, and need no other squashed `names` than it has."""
    return [
        fact
        for fact in facts
        if not fact.first_names.isdisjoint(fields) and any(map(names.issuperset, fact.names_on_the_way))
    ]


@lru_cache(maxsize=256)
def shipped_bearing_on(known: Dossier, fields: frozenset[str], names: frozenset[str]) -> list[Fact]:
    """A project's bodies differ in their values far more than in their names."""
    return bearing_on(known.facts, fields, names)


@cache
def dossier(shape: str, vendor: str) -> Dossier:
    if shape not in names_in("facts", ""):
        return Dossier()
    name = vendor if vendor in names_in(f"facts/{shape}", ".xml") else "common"
    root = etree.fromstring(read_data(f"facts/{shape}/{name}.xml"))
    parent = Dossier() if name == "common" else dossier(shape, root.get("extends", "common"))
    facts, headers = (
        [Fact({str(key): str(value) for key, value in each.items()}) for each in reversed(root.findall(tag))]
        for tag in ("field", "header")
    )
    settings: dict[str, Any] = {str(key): value for key, value in root.items() if key != "extends"}
    return replace(parent, facts=(*facts, *parent.facts), headers=(*headers, *parent.headers), **settings)
