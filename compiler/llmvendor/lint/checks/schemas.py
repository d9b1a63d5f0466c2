"""The JSON Schemas that a descriptor sets, by the rules that the executor fits a call's own schemas to."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec import DecodeError, Struct, json

from llmvendor.descriptor.jsonpath import path_text
from llmvendor.lint.checks.body_part import Written
from llmvendor.lint.checks.facts import Verdicts
from llmvendor.lint.checks.field_rules import FIELD_VALUE
from llmvendor.lint.checks.selecting import select
from llmvendor.lowering.body import hole_location, value_at
from llmvendor.lowering.definition import Definition
from llmvendor.lowering.fragments import VENDORS_KEPT, Fragments
from llmvendor.lowering.resolve import Resolved
from llmvendor.plan.paths import WILDCARD, Location, Steps
from llmvendor.plan.template import holes_in


class _Slot(Struct):
    owners: Steps
    """The objects of the body that the other two places are in."""
    schema_at: Location
    switch_at: Location | None
    """The field that turns strict mode on."""
    is_for_answer: bool
    is_text: bool


class _Schema(Struct):
    location: Location
    value: Any
    enforced: bool
    is_text: bool = False


def check(resolved: Resolved, body: Written, verdicts: Verdicts, has_own_rules: bool) -> None:
    """A vendor that only copies an API does not have its own rules for strict mode, and seldom has the original's."""
    judged = verdicts.holders()
    for schema in _schemas(resolved.vendor, body.tree):
        part = body.part_at(schema.location)
        if not part or schema.location in judged or verdicts.cover(schema.location) or holes_in(schema.value):
            continue
        if faults := _faults(resolved.vendor, schema, has_own_rules):
            (inner, reason), others = faults[0], list(dict.fromkeys(reason for _, reason in faults[1:]))
            resolved.findings.add(
                FIELD_VALUE,
                part.span((*schema.location, *inner)),
                f'the schema at "{path_text(schema.location)}" would be refused: {reason}',
                "mend it, or pass the schema with each call, which fits it to the vendor",
                note=f"also, {'; '.join(others[:5])}" if others else "",
                certain=resolved.on_vendor_host and has_own_rules and resolved.vendor.strict is not None,
            )


@lru_cache(maxsize=VENDORS_KEPT)
def _slots(fragments: Fragments) -> list[_Slot]:
    """The vendor's fragments show where an answer's schema and a tool's go."""
    owners: dict[str, Steps] = {"schema": ()}
    if tools_at := hole_location(fragments.tree("tools"), "tools"):
        owners["tool"] = tuple(WILDCARD if isinstance(step, int) else step for step in tools_at)
    slots = []
    for kind, owner in owners.items():
        fragment = fragments.tree(kind)
        text_at, switch_at = hole_location(fragment, "schematext"), hole_location(fragment, "strict")
        if schema_at := hole_location(fragment, "schema") or text_at:
            slots.append(_Slot(owner, schema_at, switch_at, kind == "schema", bool(text_at)))
    return slots


def _schemas(vendor: Definition, tree: Any) -> Iterator[_Schema]:
    snake_case = "snakecase" in vendor.api
    for slot in _slots(vendor.fragments):
        for location, owner in select(tree, (slot.owners,), snake_case):
            enforced = value_at(owner, slot.switch_at) is True if slot.switch_at else slot.is_for_answer
            for inner, value in select(owner, (slot.schema_at,), snake_case):
                if isinstance(value, str if slot.is_text else dict):
                    yield _Schema((*location, *inner), value, enforced, slot.is_text)


def _faults(vendor: Definition, schema: _Schema, has_own_rules: bool) -> list[tuple[Location, str]]:
    import jsonschema_rs

    from llmvendor.plan.schemas.strict import strict_faults

    try:
        tree = json.decode(schema.value, type=dict) if schema.is_text else schema.value
        jsonschema_rs.meta.validate({word: value for word, value in tree.items() if word != "$schema"})
    except (DecodeError, RecursionError):
        return [((), "it must be the text of a JSON object")]
    except jsonschema_rs.ValidationError as error:
        place = tuple(error.instance_path)
        return [(place, f"JSON Schema does not allow this value for {path_text(place)}")]
    except ValueError:
        return [((), "it is nested too deeply")]
    if not (schema.enforced and has_own_rules and vendor.strict):
        return []
    if vendor.request.get("answers") == "objects" and (tree.get("type") != "object" or "anyOf" in tree):
        return [((), 'its top must have "type": "object", and no anyOf')]
    return [(fault.at, fault.reason) for fault in strict_faults(tree, vendor.strict)]
