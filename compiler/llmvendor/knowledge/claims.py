"""Claims about settings, such as "effort=none" or "temperature!=1+reasoning", and where each route has a setting.

A claim is terms joined by +, and holds when all of them do. A term is a setting, which holds when a request has it,
or a setting compared with a value. The first term is the one at fault; the others are its circumstances.
"""

import re
from functools import cache, lru_cache
from typing import Any

from msgspec import Struct, json

from llmvendor.knowledge.data import read_data

_COMPARISONS = {"=": "{}", "!=": "other than {}", "<": "below {}", ">": "above {}"}
_NAMES = {"forcedtool": "a forced tool choice", "schema": "an answer schema"}


class Term(Struct, frozen=True):
    setting: str
    operator: str = ""
    value: str = ""

    def holds(self, given: Any) -> bool:
        if not self.operator:
            return given is not None and given is not False and given != []
        if given is None:
            return False
        if type(given) in (int, float) and re.fullmatch(r"-?\d+(?:\.\d+)?", self.value):
            wanted = float(self.value)
            return bool(
                {"=": given == wanted, "!=": given != wanted, "<": given < wanted, ">": given > wanted}[self.operator]
            )
        same = str(given).lower() == self.value.lower()
        return {"=": same, "!=": not same}.get(self.operator, False)

    def in_words(self, name: str = "") -> str:
        compared = _COMPARISONS.get(self.operator, "").format(self.value)
        return f"{name or _NAMES.get(self.setting, self.setting)} {compared}".strip()


@cache
def terms_of(claim: str) -> tuple[Term, ...]:
    return tuple(Term(*re.split(r"(!=|[=<>])", term, maxsplit=1)) for term in claim.split("+"))


def in_words(claim: str, name: str = "") -> str:
    """`name` is what to call the first term's setting."""
    first, *others = terms_of(claim)
    return " ".join([first.in_words(name), *map(_circumstance, others)])


def _circumstance(term: Term) -> str:
    if term.setting == "route":
        return f"on {routes()[term.value].title}"
    return "while it reasons" if term.setting == "reasoning" else f"beside {term.in_words()}"


class Route(Struct, frozen=True):
    title: str
    vendor: str
    """The shipped vendor whose own API it is."""
    endings: tuple[str, ...]
    """Of its URLs' paths."""
    settings: dict[str, tuple[str, ...]]
    """For each setting, terms over dotted places in the body: where one holds, the body has that setting."""


@cache
def routes() -> dict[str, Route]:
    return json.decode(read_data("model-settings.json"), type=dict[str, Route])


@lru_cache(maxsize=1024)
def route_at(path: str) -> str:
    return next((name for name, route in routes().items() if path.endswith(route.endings)), "")
