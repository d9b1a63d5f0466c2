"""Finds where JSON departs from a shape.

A JSON Schema validator would say only that no branch of a union fits. This finds the branch that was meant.
"""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from llmvendor.knowledge.limits import broken_limits, kinds_fitting
from llmvendor.knowledge.shapes import Api, Form, Record, Shape, camel_case, kinds_of
from llmvendor.plan.paths import Location
from llmvendor.plan.template import HOLE

_TEXT_HOLES = {"model", "input", "apikey", "text", "system", "id", "name", "description", "data", "mediatype", "format"}


class Fault(Struct, frozen=True):
    kind: str
    """One of LIMITS, or: type, unknown, missing, one_of, exclusive, deprecated, unsupported, only."""
    location: Location
    names: tuple[str, ...] = ()
    """The types, fields or host that it is about."""
    form: Form = Form()
    """What has the limit."""
    shape: Shape = ()
    """What the value should have been; for an unknown field, what its owner is."""


class Validator:
    def __init__(self, api: Api, snake_case: bool = False, host: str = "") -> None:
        self._api, self._snake_case, self._host = api, snake_case, host

    def faults(self, value: Any, shape: Shape, location: Location = ()) -> list[Fault]:
        hole = HOLE.fullmatch(value) if type(value) is str else None
        if not shape or (hole and hole[1] and hole[1] not in _TEXT_HOLES):
            return []
        kinds = kinds_fitting(value)
        forms = [form for form in shape if isinstance(form, Form) and form.type in kinds]
        if not forms:
            if isinstance(value, dict) and (records := self._api.records(shape)):
                return self._object_faults(value, records, shape, location)
            return [Fault("type", location, kinds_of(shape), shape=shape)]
        broken = [next(broken_limits(value, form), "") for form in forms]
        faults = [Fault(broken[0], location, form=forms[0])] if all(broken) else []
        if isinstance(value, (list, dict)):
            inner = self._api.step(tuple(forms), 0 if isinstance(value, list) else "") or ()
            for step, item in value.items() if isinstance(value, dict) else enumerate(value):
                faults += self.faults(item, inner, (*location, step))
        return faults

    def _object_faults(
        self, value: dict[str, Any], records: list[Record], shape: Shape, location: Location
    ) -> list[Fault]:
        for tag in self._api.tags(shape) if len(records) > 1 else ():
            tagged = [record for record in records if tag in record.fields]
            if tag in value and tagged:
                records = [record for record in tagged if not self.faults(value[tag], record.fields[tag])]
                if not records:
                    forms = [form for record in tagged for form in record.fields[tag] if isinstance(form, Form)]
                    allowed = tuple(dict.fromkeys(each for form in forms for each in form.values))
                    return [Fault("values", (*location, tag), form=Form(values=allowed))]
        attempts = []
        for record in records:
            if not (faults := list(self._record_faults(value, record, shape, location))):
                return []
            attempts.append(faults)
        return min(attempts, key=lambda faults: (sum(fault.kind == "unknown" for fault in faults), len(faults)))

    def _record_faults(
        self, value: dict[str, Any], record: Record, shape: Shape, location: Location
    ) -> Iterator[Fault]:
        given: dict[str, str] = {}
        for key, item in value.items():
            name, place = camel_case(key) if self._snake_case else key, (*location, key)
            if name not in record.fields:
                if not record.open:
                    yield Fault("unknown", place, tuple(record.fields), shape=shape)
                continue
            if item is not None:
                given[name] = key
                yield from self._remarks(record, name, place)
            yield from self.faults(item, record.fields[name], place)
        written = {*given, *value}
        if missing := tuple(name for name in record.required if name not in written):
            yield Fault("missing", location, missing)
        for group in record.one_of:
            if given.keys().isdisjoint(group):
                yield Fault("one_of", location, group)
        for group in record.exclusive:
            if len(rivals := [key for name, key in given.items() if name in group]) > 1:
                yield Fault("exclusive", (*location, rivals[1]), (rivals[0],))

    def _remarks(self, record: Record, name: str, location: Location) -> Iterator[Fault]:
        if self._host and record.only.get(name, self._host) != self._host:
            yield Fault("only", location, (record.only[name],))
        elif name in record.unsupported:
            yield Fault("unsupported", location)
        elif name in record.deprecated:
            yield Fault("deprecated", location, (record.deprecated[name],))
