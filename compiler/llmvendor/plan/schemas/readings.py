"""Finds the value that a model meant in its text. A reading is taken only if it validates and no other does."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from msgspec import DecodeError, Struct, ValidationError, json

from llmvendor.messages.numbers import read_decimals, write_exactly
from llmvendor.plan.schemas.checking import Checked
from llmvendor.plan.schemas.faults import explain
from llmvendor.plan.schemas.loose import with_plain_top
from llmvendor.plan.schemas.mending import mend

_MOST_EXCERPTS = 64
_ANSWER_KEYS = ("answer", "result", "value", "response", "output")


class Reading(Struct, frozen=True, gc=False):
    value: Any
    text: str
    """JSON that holds just the value."""


class Unfit(ValueError):
    """Says what is wrong with a text, without quoting it."""


def read(schema: Checked, null_means_absent: bool, text: str) -> Reading:
    """Raises DecodeError if the text holds no JSON, and Unfit if it holds none that will do."""
    try:
        return _Search(schema, null_means_absent).read(text)
    except (Unfit, DecodeError):
        raise
    except (ValueError, OverflowError, RecursionError):
        raise Unfit("it is too large or too deep to be checked") from None


class _Search:
    def __init__(self, schema: Checked, null_means_absent: bool) -> None:
        self._schema, self._null_means_absent = schema, null_means_absent

    def read(self, text: str) -> Reading:
        try:
            whole = Reading(json.decode(text), text)
        except ValidationError:
            raise Unfit("it has a number that is out of range") from None
        except DecodeError:
            given = _parsed([_with_breaks_escaped(text)]) or self._excerpts(text)
        else:
            if self._schema.validator.is_valid(whole.value):
                return _exact(whole)
            given = _parsed([text])
        if not given:
            raise DecodeError("it is not JSON")
        valid = self._valid(given)
        if not valid:
            inner = [each for outer in given for each in self._inside(outer.value)]
            valid = self._valid(inner)
            given += [each for each in inner if isinstance(each.value, dict | list)]
        valid = [Reading(json.decode(each.text), each.text) for each in valid]
        if any(each.value != valid[0].value for each in valid[1:]):
            raise Unfit("it holds several different values that match the schema, where one is wanted")
        if not valid:
            raise Unfit(explain(self._schema.validator.iter_errors(given[-1].value), self._schema.tree))
        return valid[0]

    def _valid(self, readings: list[Reading]) -> list[Reading]:
        validator, valid = self._schema.validator, []
        for each in readings:
            if validator.is_valid(each.value):
                valid.append(_exact(each))
            elif mend(each.value, validator, self._null_means_absent):
                valid.append(_written(each.value))
        return valid

    def _properties(self) -> Any:
        return with_plain_top(self._schema.tree).get("properties", {})

    def _is_related(self, value: Any) -> bool:
        """A schema that requires nothing would take any stray object."""
        properties = self._properties()
        return bool(value) and not (properties and isinstance(value, dict) and value.keys().isdisjoint(properties))

    def _excerpts(self, text: str) -> list[Reading]:
        fenced, bracketed = (list(islice(found, _MOST_EXCERPTS + 1)) for found in (_fenced(text), _bracketed(text)))
        if max(len(fenced), len(bracketed)) > _MOST_EXCERPTS:
            return []
        related = [each for each in _parsed(bracketed) if self._is_related(each.value) or self._inside(each.value)]
        return related + _parsed(fenced)

    def _inside(self, value: Any) -> list[Reading]:
        """What a value holds if it is JSON in a string, or the one thing in a list or under a key of no meaning."""
        if isinstance(value, str):
            return _parsed([value.strip(), *islice(_fenced(value), _MOST_EXCERPTS)])
        if isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict):
            key, inner = "", value[0]
        elif isinstance(value, dict) and len(value) == 1 and value.keys().isdisjoint(self._properties()):
            [(key, inner)] = value.items()
        else:
            return []
        readings = [_written(inner), *(_parsed([inner]) if isinstance(inner, str) else ())]
        if key in _ANSWER_KEYS and not self._properties():
            return readings
        wanted = (each for each in readings if isinstance(each.value, dict | list))
        return [each for each in wanted if each.value == [] or self._is_related(each.value)] if key != "error" else []


def _written(value: Any) -> Reading:
    return Reading(value, write_exactly(value).decode())


def _exact(reading: Reading) -> Reading:
    """Of a key that is given twice, only the last value was validated. The text then has a colon too many."""
    text = reading.text
    repeats = text.count(":") != write_exactly(reading.value).count(b":") or "\\u003" in text
    return Reading(reading.value, write_exactly(read_decimals(text)).decode()) if repeats else reading


def _parsed(texts: list[str]) -> list[Reading]:
    readings = []
    for text in texts:
        with suppress(DecodeError):
            readings.append(Reading(read_decimals(text), text))
    return readings


def _with_breaks_escaped(text: str) -> str:
    """Models write a long string's line breaks and tabs as they are, which JSON forbids."""
    escapes = str.maketrans({"\n": r"\n", "\r": r"\r", "\t": r"\t"})
    return re.sub(r'"(?:[^"\\]++|\\.)*+"?', lambda string: string[0].translate(escapes), text)


def _fenced(text: str) -> Iterator[str]:
    for block in text.split("```")[1:-1:2]:
        yield re.sub(r"(?i)^json[5c]?\b", "", block).strip()


def _bracketed(text: str) -> Iterator[str]:
    """The outermost objects and arrays among other words. Nothing is given from inside one that is never closed."""
    # An array must stand apart, or a citation such as [1] would be one.
    openings, tokens = re.compile(r"[{\[]"), re.compile(r'"(?:[^"\\]++|\\.)*+"?|[{}\[\]]')
    position = 0
    while opening := openings.search(text, position):
        depth, before = 0, text[position : opening.start()].rstrip(" \t")
        for token in tokens.finditer(text, opening.start()):
            depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
            if not depth:
                break
        else:
            return
        position = token.end()
        if opening[0] == "{" or not before or before[-1] in ":>`\n":
            yield text[opening.start() : position]
