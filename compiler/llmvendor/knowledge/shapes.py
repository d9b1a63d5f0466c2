"""The request and reply shapes of the vendors' APIs, which scripts/refresh_api_shapes.py writes to vendors/api."""

from __future__ import annotations

from collections import Counter
from functools import cache
from typing import Any

from msgspec import Raw, Struct, json

from llmvendor.knowledge.data import names_in, read_data
from llmvendor.plan.paths import Each
from llmvendor.support.spelling import squashed


class Form(Struct, frozen=True):
    """A JSON type, and limits on its values. Each has the name of the <field> attribute that means the same."""

    type: str = ""
    values: tuple[Any, ...] = ()
    any_case: bool = False
    min: float | None = None
    max: float | None = None
    minlength: float | None = None
    maxlength: float | None = None
    pattern: str = ""
    keys: str = ""
    items: tuple[str | Form, ...] = ()
    """The shape of an array's items, or of an object's members."""


Shape = tuple[str | Form, ...]
"""Any one of these may match; a string names a Record. An empty shape matches anything."""


class Record(Struct, frozen=True):
    """An object with named fields."""

    fields: dict[str, Shape]
    required: tuple[str, ...] = ()
    open: bool = False
    """It takes other fields too."""
    exclusive: tuple[tuple[str, ...], ...] = ()
    """It may have no more than one field of each group."""
    one_of: tuple[tuple[str, ...], ...] = ()
    """It must have at least one field of each group."""
    deprecated: dict[str, str] = {}
    """Each with its replacement, if that is known."""
    unsupported: tuple[str, ...] = ()
    only: dict[str, str] = {}
    """The fields that one host alone takes, each with that host's name."""


class Api(Struct, dict=True):
    request: Shape
    reply: Shape
    objects: dict[str, Raw]

    def __post_init__(self) -> None:
        self._records: dict[str, Record] = {}
        self._tags: dict[Shape, list[str]] = {}
        self._homes: dict[str, list[tuple[str, ...]]] = {}

    def records(self, shape: Shape) -> list[Record]:
        for form in shape:
            if isinstance(form, str) and form not in self._records:
                self._records[form] = json.decode(self.objects[form], type=Record)
        return [self._records[form] for form in shape if isinstance(form, str)]

    def fields(self, shape: Shape) -> list[str]:
        return list(dict.fromkeys(name for record in self.records(shape) for name in record.fields))

    def tags(self, shape: Shape) -> list[str]:
        """The fields whose value says which record of a union an object is. The most widely shared come first."""
        if shape not in self._tags:
            fields = [field for record in self.records(shape) for field in record.fields.items()]
            fixed = Counter(name for name, inner in fields if _is_enumeration(inner))
            free = {name for name, inner in fields if not _is_enumeration(inner)}
            self._tags[shape] = [name for name, count in fixed.most_common() if count > 1 and name not in free]
        return self._tags[shape]

    def step(self, shape: Shape, step: str | int | Each) -> Shape | None:
        """The shape one step down, or None if there is no such step."""
        forms = [form for form in shape if isinstance(form, Form)]
        if isinstance(step, str):
            found = [record.fields[step] for record in self.records(shape) if step in record.fields]
            found += [form.items for form in forms if form.type == "object"]
        else:
            found = [form.items for form in forms if form.type == "array"]
        if not shape or not all(found):
            return ()
        if len(found) == 1:  # Hashing forms, to drop the repeats, takes longer than all the rest.
            return found[0]
        return tuple(dict.fromkeys(form for inner in found for form in inner)) or None

    def homes(self, name: str) -> list[tuple[str, ...]]:
        """Where the request has a field of this name, however it is spelt. The shallowest come first."""
        if not self._homes:
            pending: list[tuple[tuple[str, ...], Shape]] = [((), self.request)]
            for path, shape in pending:
                for field in self.fields(shape) if len(path) < 3 else ():
                    self._homes.setdefault(squashed(field), []).append((*path, field))
                    pending.append(((*path, field), self.step(shape, field) or ()))
        return self._homes.get(squashed(name), [])

    def example(self, shape: Shape, depth: int = 0) -> str:
        """The least that has the shape, as JSON."""
        form = next((form for form in shape if isinstance(form, str) or form.type != "null"), Form("string"))
        if isinstance(form, str):
            [record] = self.records((form,))
            names = record.required or [name for name in ("text",) if name in record.fields]
            members = [f'"{name}": {self.example(record.fields[name], depth + 1)}' for name in names if depth < 4]
            return f"{{{', '.join(members) or '…'}}}"
        if form.type == "array":
            return f"[{self.example(form.items, depth + 1)}]"
        plain = {"string": '"…"', "boolean": "true", "object": "{…}"}.get(form.type, "1")
        return json.encode(form.values[0]).decode() if form.values else plain


def _is_enumeration(shape: Shape) -> bool:
    return bool(shape) and all(isinstance(form, Form) and (form.values or form.type == "null") for form in shape)


def kinds_of(shape: Shape) -> tuple[str, ...]:
    return tuple(dict.fromkeys("object" if isinstance(form, str) else form.type for form in shape))


def camel_case(name: str) -> str:
    if "_" not in name:
        return name
    first, *others = name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in others)


@cache
def api_named(name: str) -> Api | None:
    return json.decode(read_data(f"api/{name}.json"), type=Api) if name in names_in("api") else None


def synonyms(name: str) -> list[str]:
    """What other vendors call the same field."""
    return [other for group in _synonym_groups() if squashed(name) in map(squashed, group) for other in group]


@cache
def _synonym_groups() -> list[list[str]]:
    groups: list[list[str]] = json.decode(read_data("synonyms.json"))["groups"]
    return groups
