"""A Python function as a tool: what its signature and docstring say, and how JSON arguments reach it."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import Annotated, Any, NotRequired, Optional, TypedDict, get_type_hints

from msgspec import json

from llmvendor.errors import InvalidRequest
from llmvendor.messages.docstrings import read_docstring
from llmvendor.messages.rewriting import notes_of
from llmvendor.messages.typed import Typed, is_pydantic


class Signature:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = self._source = function
        given: set[str] = set()  # What a partial has bound is not the model's to see or change.
        while isinstance(self._source, partial):
            given |= self._source.keywords.keys()
            self._source = self._source.func
        try:
            self._all = inspect.signature(function).parameters.values()
            self._named = [
                each
                for each in self._all
                if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD) and each.name not in given
            ]
            self._hints = self._read_hints()
            self._arguments = Typed(self._arguments_type())
        except (TypeError, ValueError, NameError) as error:
            raise InvalidRequest(f"the signature of {self._label()} cannot be read: {error}") from None
        self.description, self._notes = read_docstring(inspect.getdoc(self._source) or "")

    def _label(self) -> str:
        return getattr(self._source, "__name__", type(self._source).__name__)

    def name(self) -> str:
        if not self._label().isidentifier():
            raise InvalidRequest(f"{self._label()} has no name: give Tool.from_function one with name=")
        return self._label()

    def _read_hints(self) -> dict[str, Any]:
        """Only the parameters' annotations are evaluated, as the result's may name a type that is never imported."""
        written = {each.name: Any if each.annotation is each.empty else each.annotation for each in self._named}
        source = inspect.unwrap(self._source)
        names = getattr(source, "__globals__", None) or vars(inspect.getmodule(source) or inspect)
        holder: Any = SimpleNamespace(__annotations__=written)
        return get_type_hints(holder, names, include_extras=True)

    def _arguments_type(self) -> Any:
        fields: dict[str, Any] = {}
        for each in self._named:
            hint = self._hints[each.name]
            if each.default is None:  # As in `unit: str = None`, whose schema shows null as the default.
                hint = Optional[hint]  # noqa: UP045 - not every annotation supports `|`.
            if _is_field(each.default):
                fields[each.name] = Annotated[hint, each.default]
            else:
                fields[each.name] = hint if each.default is each.empty else NotRequired[hint]
        return TypedDict(f"{self._label()} arguments", fields)  # type: ignore[operator]

    def schema(self) -> dict[str, Any]:
        schema = {word: value for word, value in self._arguments.schema.items() if word != "title"}
        described = schema.get("properties", {})
        schema["properties"] = {
            each.name: described.pop(each.name) | self._remarks(each) for each in self._named if each.name in described
        } | described
        if "$defs" in schema:
            schema["$defs"] = {name: _closed(each) for name, each in schema["$defs"].items()}
        if not any(each.kind is each.VAR_KEYWORD for each in self._all):
            schema["additionalProperties"] = False
        return schema

    def _remarks(self, parameter: inspect.Parameter) -> dict[str, Any]:
        hint, remarks = self._hints[parameter.name], dict[str, Any]()
        if note := " ".join(notes_of(hint)) or self._notes.get(parameter.name):
            remarks["description"] = note
        if parameter.default is not parameter.empty:
            with suppress(TypeError):  # Not every default is a JSON value.
                remarks["default"] = json.decode(json.encode(parameter.default))
        return remarks

    def bind(self, arguments_json: str) -> Callable[[], Any]:
        """The call, with each argument as its annotated type. Raises Mismatch if one cannot be that."""
        hidden = {each.name for each in self._all} | getattr(self._function, "keywords", {}).keys()
        keywords = {name: value for name, value in json.decode(arguments_json).items() if name not in hidden}
        keywords |= self._arguments.load(arguments_json)
        by_position = [
            keywords.pop(each.name, each.default) for each in self._named if each.kind is each.POSITIONAL_ONLY
        ]
        return partial(self._function, *by_position, **keywords)


def _closed(schema: dict[str, Any]) -> dict[str, Any]:
    """A class ignores a key that it does not know, so the function would run without what the model meant."""
    is_open = "properties" in schema and "additionalProperties" not in schema
    return schema | {"additionalProperties": False} if is_open else schema


def _is_field(default: object) -> bool:
    """Whether it is pydantic's Field(...), written in the place of a default."""
    return is_pydantic(default) and type(default).__name__ == "FieldInfo"
