"""Checks that a schema is valid, and values against it."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any, NoReturn, cast

import msgspec
from msgspec import json

from llmvendor.errors import InvalidRequest
from llmvendor.messages.frozen import FrozenSchema, snapshot
from llmvendor.messages.request import Schema
from llmvendor.plan.schemas.drafts import OLD_FORMS, translate
from llmvendor.plan.schemas.misnamed import refuse_misnamed
from llmvendor.plan.schemas.patterns import for_validator
from llmvendor.plan.schemas.tree import Node, is_object, pointer, walk
from llmvendor.support.caching import cache_by_size

if TYPE_CHECKING:
    from jsonschema_rs import Validator

    from llmvendor.messages.typed import Typed

_NUMERIC = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_LENGTHS = ("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties")


def _no_fetching(uri: str) -> NoReturn:
    raise ValueError("a $ref to another document is never fetched")


def _is_plain(text: bytes) -> bool:
    """No $ref or other $ keyword, no regular expression, and too few brackets to be nested too deeply."""
    return b'"$' not in text and b'"pattern' not in text and text.count(b"{") + text.count(b"[") < 200


class Checked:
    """A valid schema and its validator. `tree` is the schema in the 2020-12 draft."""

    def __init__(self, text: bytes | str, typed: Typed | None = None) -> None:
        import jsonschema_rs

        self.typed = typed
        self.tree: Node = json.decode(text, type=dict)
        self.text = compact = json.encode(self.tree)
        if OLD_FORMS.search(compact):
            # Only a schema that is true to the draft that it names is validated by that draft's rules.
            as_written = "$schema" in self.tree and b'"nullable":' not in compact
            as_written = as_written and jsonschema_rs.meta.is_valid(self._for_validator())
            self.tree.pop("$schema", None)
            translate(self.tree)
            self.text = compact if as_written else json.encode(self.tree)
        # Most tools are never called, so the validator waits if the metaschema alone shows that it can be built.
        plain = _is_plain(self.text) and jsonschema_rs.meta.is_valid(self.tree)
        self._validator = None if plain else self._build()
        self.tree.pop("$schema", None)

    def _for_validator(self) -> Any:
        local = json.decode(self.text)
        for _, node in walk(local) if b'"pattern' in self.text else ():
            if isinstance(pattern := node.get("pattern"), str):
                node["pattern"] = for_validator(pattern)
            if isinstance(named := node.get("patternProperties"), dict):
                rewritten = {for_validator(name): each for name, each in named.items()}
                node["patternProperties"] = rewritten if len(rewritten) == len(named) else named
        if self.typed and not self.typed.reads_other_names:
            refuse_misnamed(local)
        return local

    def _build(self) -> Validator:
        import jsonschema_rs

        return jsonschema_rs.validator_for(
            self._for_validator(), validate_formats=False, retriever=_no_fetching, mask="it"
        )

    @property
    def validator(self) -> Validator:
        self._validator = self._validator or self._build()
        return self._validator


_checked = cache_by_size(Checked)


@lru_cache(maxsize=256)
def _checked_type(annotation: Any) -> Checked:
    from llmvendor.messages.typed import typed

    made = typed(annotation)
    return Checked(json.encode(made.schema), made)


def checked(schema: Schema | type, label: str) -> Checked:
    frozen = snapshot(schema)
    try:
        if isinstance(frozen, str):
            return _checked(frozen)
        if isinstance(frozen, FrozenSchema):
            made = frozen.checked = frozen.checked or Checked(frozen.text)
            return cast(Checked, made)
        from llmvendor.messages.typed import is_type

        if is_type(frozen):
            return _checked_type(frozen)
    except InvalidRequest:
        raise
    except Exception as error:  # jsonschema-rs has several error types with no common base.
        kind = "JSON" if isinstance(error, msgspec.DecodeError) else "a valid JSON Schema"
        raise InvalidRequest(f"{label} is not {kind}: {str(error).splitlines()[0]}") from None
    raise InvalidRequest(f"{label} must be a dict of JSON values, a JSON string or a type")


def check_schema(schema: Schema | type) -> list[str]:
    """Lists departures from the subset that every vendor can enforce. Raises InvalidRequest for an invalid schema."""
    departures = []
    for place, node in walk(checked(schema, "the schema").tree):
        if is_object(node) and node.get("additionalProperties") is not False:
            departures.append(f'{pointer(place)}: an object must set "additionalProperties": false')
        departures += [f"{pointer(place)}: {word} is a numeric constraint" for word in _NUMERIC if word in node]
        departures += [f"{pointer(place)}: {word} is a length constraint" for word in _LENGTHS if word in node]
    return departures
