"""Turns the numbers that are meant for a Decimal into strings. pydantic, and a union, would read them as floats."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from llmvendor.messages.numbers import read_decimals, write_exactly

_Schema = dict[str, Any]
_NOT_FINITE = re.compile(r"(?i)\s*[-+]?(?:s?nan\d*|inf|infinity)\s*")
_NO_RIVALS = ("null", "boolean", "object", "array")
"""The types that would take neither the number nor the string."""


def with_decimals_quoted(text: str, schema: _Schema) -> str:
    """In the schema, each Decimal has the format "decimal". Raises ValueError for one such as "NaN"."""
    return write_exactly(_quoted(read_decimals(text), [schema], schema.get("$defs", {}))).decode()


def _quoted(value: Any, schemas: Iterable[Any], definitions: _Schema) -> Any:
    if not isinstance(value, (Decimal, dict, list)) and not (type(value) is str and _NOT_FINITE.fullmatch(value)):
        return value
    options = list(_options(schemas, definitions))
    if isinstance(value, str):
        texts = [each for each in options if each.get("type") == "string"]
        if texts and all(each.get("format") == "decimal" for each in texts):  # pydantic has its own setting for this.
            raise ValueError("a decimal must be finite")
        return value
    if isinstance(value, Decimal):
        formats = {each.get("format") for each in options if each.get("type") not in _NO_RIVALS}
        return str(value) if formats == {"decimal"} else value
    if isinstance(value, dict):
        return {key: _quoted(item, _members(options, key), definitions) for key, item in value.items()}
    return [_quoted(item, _items(options, index), definitions) for index, item in enumerate(value)]


def _options(schemas: Iterable[Any], definitions: _Schema) -> Iterator[_Schema]:
    for schema in schemas:
        if not isinstance(schema, dict):
            continue
        if "$ref" in schema:
            yield from _options([definitions.get(schema["$ref"].rpartition("/")[2])], definitions)
        elif branches := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
            yield from _options(branches, definitions)
        else:
            yield schema


def _members(options: list[_Schema], key: str) -> Iterator[Any]:
    for each in options:
        yield each.get("properties", {}).get(key, each.get("additionalProperties"))


def _items(options: list[_Schema], index: int) -> Iterator[Any]:
    for each in options:
        leading = each.get("prefixItems", ())
        yield leading[index] if index < len(leading) else each.get("items")
