"""Rewrites the types that msgspec cannot read or describe as they are.

A union that it refuses, such as `Cat | Dog` of two dataclasses, is replaced by a class of our own, which it hands to
hooks. A note in `Annotated` becomes a description. A class that holds either is replaced by a twin.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from pathlib import PurePath
from types import UnionType, new_class
from typing import (
    Annotated,
    Any,
    ClassVar,
    Final,
    NotRequired,
    Required,
    TypedDict,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from msgspec import Meta, ValidationError, json


class _Anything(type):
    def __instancecheck__(cls, value: object) -> bool:
        """msgspec wants a hook to return an instance of the class that it was asked for."""
        return True


class _Either(metaclass=_Anything):
    options: ClassVar[list[Any]]
    schemas: ClassVar[list[dict[str, Any]]]


class Rewriter:
    """Rewrites one type."""

    def __init__(self) -> None:
        self._twins: dict[type, type] = {}
        self._unions: list[type[_Either]] = []

    def readable(self, annotation: Any) -> Any:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin in (Required, NotRequired, Final):
            return origin[self.readable(arguments[0])]
        if annotation is Ellipsis or origin is ClassVar or _is_readable(annotation):
            return annotation
        if origin is Annotated:
            described = [Meta(description=" ".join(notes))] if (notes := notes_of(annotation)) else []
            return Annotated[self.readable(arguments[0]), *described, *arguments[1:]]
        if origin in (Union, UnionType):
            either: Any = _Anything("Either", (_Either,), {"options": [*map(self.readable, arguments)], "schemas": []})
            self._unions.append(either)
            return either
        if origin:
            return origin[tuple(map(self.readable, arguments))]
        if is_dataclass(annotation) or hasattr(annotation, "__required_keys__"):
            return self._twins.get(annotation) or self._twin(annotation)
        return annotation

    def _twin(self, original: Any) -> type:
        twin = _dataclass_twin(original) if is_dataclass(original) else dict_twin(original, TypedDict)
        self._twins[original] = twin
        complete_twin(twin, original, self.readable)
        return twin

    def schema(self, readable: Any) -> dict[str, Any]:
        """All options are described in one pass, so that they share their definitions."""
        options = [(either, option) for either in self._unions for option in either.options]
        (top, *described), definitions = json.schema_components(
            [readable, *(option for _, option in options)], schema_hook=_describe
        )
        for (either, _), schema in zip(options, described, strict=True):
            either.schemas.append(schema)
        return top | {"$defs": definitions} if definitions else top


def parts_of(annotation: object) -> Iterator[object]:
    """The annotation, and all that it refers to. A class is looked into only once the caller has gone past it."""
    parts, classes = [annotation], set()
    for part in parts:
        yield part
        parts += get_args(part)
        if isinstance(origin := get_origin(part) or part, type) and origin not in classes:
            classes.add(origin)
            parts += _hints_of(origin).values()


def _hints_of(kind: type) -> dict[str, Any]:
    """A class that is defined in a function is not in its module, but may still refer to itself."""
    inner = {name: value for name, value in vars(kind).items() if isinstance(value, type)}
    return get_type_hints(kind, localns=inner | {kind.__name__: kind}, include_extras=True)


def notes_of(annotation: object) -> list[str]:
    extras = get_args(annotation)[1:] if get_origin(annotation) is Annotated else ()
    return [each for each in extras if isinstance(each, str)]


def _is_readable(annotation: Any) -> bool:
    try:
        json.Decoder(annotation)
    except (TypeError, NameError):
        return False
    return not any(map(notes_of, parts_of(annotation)))


def complete_twin(twin: type, original: type, rewrite: Callable[[Any], Any]) -> None:
    """Its fields are given their types last, as they may refer to the class itself."""
    generated = (original.__doc__ or "").startswith(f"{original.__name__}(")  # A dataclass's signature.
    twin.__doc__ = None if generated else original.__doc__
    twin.__module__, twin.__qualname__ = original.__module__, original.__qualname__
    twin.__annotations__ = {name: rewrite(hint) for name, hint in _hints_of(original).items()}


def _dataclass_twin(original: Any) -> type:
    def become_original(value: Any) -> None:
        object.__setattr__(value, "__class__", original)
        if hasattr(original, "__post_init__"):
            value.__post_init__()

    members = {"__slots__": (), "__post_init__": become_original}
    return new_class(original.__name__, (original,), exec_body=lambda body: body.update(members))


def dict_twin(original: Any, factory: Any) -> type:
    fields = {
        name: Any if name in original.__required_keys__ else NotRequired[Any] for name in original.__annotations__
    }
    return factory(original.__name__, fields)  # type: ignore[no-any-return]


def _describe(kind: type) -> dict[str, Any]:
    if issubclass(kind, _Either):
        return {"anyOf": kind.schemas}
    if issubclass(kind, PurePath):
        return {"type": "string"}
    raise TypeError(f"{kind.__name__} has no JSON form; use a dataclass, a TypedDict, or a pydantic or msgspec type")


def build(kind: Any, value: Any) -> Any:
    """Of a union's options that fit, the first of those that lose the fewest of an object's members."""
    if not issubclass(kind, _Either):
        return kind(value)
    text = json.encode(_with_integers(value))
    for option in sorted(kind.options, key=lambda option: _members_lost(option, value)):
        try:
            return json.decode(text, type=option, dec_hook=build)
        except ValidationError:
            continue
    raise ValueError("it fits none of the union's types")


def _members_lost(option: Any, value: Any) -> int:
    kind = get_origin(option) or option
    if get_origin(option) is Annotated:
        return _members_lost(get_args(option)[0], value)
    if isinstance(value, list) and get_args(option):
        return sum(_members_lost(get_args(option)[0], item) for item in value)
    for listing in ("__dataclass_fields__", "__struct_encode_fields__", "__annotations__"):
        if isinstance(value, dict) and (fields := getattr(kind, listing, None)) is not None:
            return len(value.keys() - fields)
    return 0


def _with_integers(value: Any) -> Any:
    """Options are read strictly, so that "3" stays a string; but JSON Schema counts 2.0 as an integer."""
    if isinstance(value, dict):
        return {key: _with_integers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_integers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value
