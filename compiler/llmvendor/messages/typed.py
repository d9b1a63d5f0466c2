"""Python types as schemas, and JSON as values of those types. pydantic is used only for types that are its own."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from importlib import import_module
from types import UnionType
from typing import Any, Union, get_args, get_origin, is_typeddict

from msgspec import ValidationError, json

from llmvendor.errors import InvalidRequest
from llmvendor.messages.decimals import with_decimals_quoted
from llmvendor.messages.rewriting import Rewriter, build, complete_twin, dict_twin, parts_of

_PYDANTIC_PACKAGES = ("pydantic", "annotated_types")
_READS_OTHER_NAMES = r"'(?:validate|populate)_by_name': True|'validation_alias': \[|'function-(?:before|wrap)'"
"""In pydantic's own description of a type."""


class Mismatch(ValueError):
    """A value fits a type's schema, but not the type. The message does not quote the value."""


def is_type(schema: object) -> bool:
    """Also true of list[Invoice] and Cat | Dog."""
    return isinstance(schema, type) or get_origin(schema) is not None


def schema_of(schema: Any) -> Any:
    """A type's JSON Schema. Anything else is given back as it is."""
    return typed(schema).schema if is_type(schema) else schema


def is_pydantic(part: object) -> bool:
    module = (part if isinstance(part, type) else type(part)).__module__
    own = hasattr(part, "__get_pydantic_core_schema__") or hasattr(part, "__pydantic_config__")
    return own or module.startswith(_PYDANTIC_PACKAGES)


def needs_pydantic(annotation: object) -> bool:
    return "pydantic" in sys.modules and any(map(is_pydantic, parts_of(annotation)))


def _for_pydantic(annotation: Any, twins: dict[type, Any]) -> Any:
    """Before Python 3.12, pydantic takes only the TypedDict of typing_extensions, which it installs."""
    if is_typeddict(annotation):
        if annotation not in twins:
            twins[annotation] = dict_twin(annotation, import_module("typing_extensions").TypedDict)
            complete_twin(twins[annotation], annotation, lambda hint: _for_pydantic(hint, twins))
        return twins[annotation]
    origin, arguments = get_origin(annotation), get_args(annotation)
    rewritten = tuple(_for_pydantic(each, twins) for each in arguments)
    if rewritten == arguments:
        return annotation
    return (Union if origin is UnionType else origin)[rewritten if len(rewritten) > 1 else rewritten[0]]


class Typed:
    reads_other_names = False
    """It may take a field under a name that its schema does not show."""

    def __init__(self, annotation: Any) -> None:
        try:
            if needs_pydantic(annotation):
                adapter = sys.modules["pydantic"].TypeAdapter(_for_pydantic(annotation, {}))
                self._decode, schema, described = (
                    adapter.validate_json,
                    adapter.json_schema(),
                    repr(adapter.core_schema),
                )
                marked = _decimals_marked(adapter) if "decimal" in described else {}
                self.reads_other_names = bool(re.search(_READS_OTHER_NAMES, described))
            else:
                self._decode, marked = _with_msgspec(annotation)
                schema = _with_numeric_decimals(marked)
        except (TypeError, NameError, RuntimeError) as error:
            name = getattr(annotation, "__name__", annotation)
            raise InvalidRequest(f"{name} cannot be described in JSON Schema: {str(error).splitlines()[0]}") from None
        self.schema = _with_own_top(schema)
        self._decimals = marked if b'"format":"decimal"' in json.encode(marked) else None

    def load(self, text: str) -> Any:
        try:
            return self._decode(with_decimals_quoted(text, self._decimals) if self._decimals else text)
        except ValidationError as error:
            reason, _, place = str(error).partition(" - at `$")
            faults = [f"at ${place.rstrip('`')}: {_masked(reason, json.decode(text))}"]
        except (ValueError, AssertionError) as error:
            listed = error.errors() if hasattr(error, "errors") else [{"loc": (), "msg": str(error), "input": text}]
            faults = [self._pydantic_fault(each) for each in listed[:10]]
        raise Mismatch("; ".join(faults))

    def _pydantic_fault(self, fault: Any) -> str:
        known = json.encode(self.schema)
        steps = (f"[{s}]" if type(s) is int else f".{s}" if json.encode(s) in known else ".*" for s in fault["loc"])
        return f"at ${''.join(steps)}: {_masked(fault['msg'], fault['input'])}"


typed = lru_cache(maxsize=256)(Typed)


def _decimals_marked(adapter: Any) -> Any:
    """pydantic's usual schema for a Decimal is like that of `float | str`."""
    usual = import_module("pydantic.json_schema").GenerateJsonSchema
    marking = type("Marking", (usual,), {"decimal_schema": lambda *_: {"format": "decimal"}})
    return adapter.json_schema(schema_generator=marking)


def _with_msgspec(annotation: Any) -> tuple[Callable[[str], Any], dict[str, Any]]:
    rewriter = Rewriter()
    readable = rewriter.readable(annotation)
    # Not strict, because JSON Schema counts 2.0 as an integer.
    decode = json.Decoder(readable, strict=False, dec_hook=build).decode
    return decode, rewriter.schema(readable)


def _with_numeric_decimals(schema: Any) -> Any:
    """A model writes an amount as a number more often than as a string."""
    if isinstance(schema, list):
        return [_with_numeric_decimals(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if (schema.get("type"), schema.get("format")) == ("string", "decimal"):
        notes = {word: value for word, value in schema.items() if word not in ("type", "format")}
        return notes | {"anyOf": [{"type": "number"}, {"type": "string", "format": "decimal"}]}
    return {word: _with_numeric_decimals(value) for word, value in schema.items()}


def _with_own_top(schema: dict[str, Any]) -> dict[str, Any]:
    """A class comes as a reference to its definition, where a model should see the object itself."""
    if "$ref" not in schema:
        return schema
    reference, definitions = schema.pop("$ref"), schema.pop("$defs")
    name = reference.rpartition("/")[2]
    top: dict[str, Any] = definitions[name] | schema
    if json.encode(reference) not in json.encode(definitions):
        del definitions[name]
    return top | {"$defs": definitions} if definitions else top


def _scalars(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _scalars(item)
    else:
        yield str(value)


def _masked(message: str, value: Any) -> str:
    """A type's own validator may quote the value, so its words are taken out of the message."""
    words = set(re.findall(r"\w+", " ".join(_scalars(value)).casefold()))
    return re.sub(r"\w+", lambda word: "…" if word[0].casefold() in words else word[0], message)
