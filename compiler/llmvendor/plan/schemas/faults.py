"""Words a validator's errors so that a model can repair its output, without quoting that output."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from msgspec import json

from llmvendor.plan.schemas.tree import Node, Place, pointer, target, walk

if TYPE_CHECKING:
    from jsonschema_rs import ValidationError

_MOST_FAULTS = 12
_MOST_LISTED = 40
# The validator's own message for these quotes a part of the value.
_QUOTING = {
    "unevaluatedProperties": "it has a property that is not allowed",
    "propertyNames": "it has a property whose name is not allowed",
    "additionalItems": "it has too many items",
    "unevaluatedItems": "it has an item that is not allowed",
}


def branches_of(error: ValidationError) -> list[list[ValidationError]]:
    """For a union that nothing matched, the errors of each alternative."""
    return [] if error.kind.name == "oneOfMultipleValid" else getattr(error.kind, "context", [])


def explain(errors: Iterable[ValidationError], tree: Node) -> str:
    """Each fault, with its place in the value, what was allowed there, and the rule's place in the schema."""
    names = {name for _, node in walk(tree) for name in node.get("properties", ())}
    found = list(islice(_causes(errors), _MOST_FAULTS + 1))
    lines = [
        f"at {_place(error, names)}: {_reason(error, tree)} ({pointer(_rule_at(error, tree))})"
        for error in found[:_MOST_FAULTS]
    ]
    return "; ".join(lines) + ("; and more" if len(found) > _MOST_FAULTS else "")


def _rule_at(error: ValidationError, tree: Node) -> Place:
    """The rule against misnamed fields is only in the validator, so the properties stand for it."""
    place = tuple(error.schema_path)
    is_added = place[-2:] == ("then", "additionalProperties") and not target(tree, pointer(place[:-1]))
    return (*place[:-2], "properties") if is_added else place


def _causes(errors: Iterable[ValidationError]) -> Iterator[ValidationError]:
    """A union's error gives way to those of the alternative that was meant, where that is clear."""
    for error in errors:
        meant = [branch for branch in branches_of(error) if not any(_rules_out(each, error) for each in branch)]
        if len(meant) == 1:
            yield from _causes(meant[0])
        else:
            yield error


def _rules_out(error: ValidationError, union: ValidationError) -> bool:
    """The value is of another type than the alternative, or has another tag."""
    below = len(error.instance_path) - len(union.instance_path)
    is_tag = error.kind.name == "const" or len(getattr(error.kind, "options", ())) == 1
    return (below == 0 and error.kind.name == "type") or (below <= 1 and is_tag)


def _place(error: ValidationError, names: set[str]) -> str:
    """A key that the schema does not name is the model's own text, so it is shown as *."""
    steps = (
        f".{step}" if step in names else ".*" if isinstance(step, str) else f"[{step}]" for step in error.instance_path
    )
    return "$" + "".join(steps)


def _reason(error: ValidationError, tree: Node) -> str:
    kind: Any = error.kind
    if kind.name == "enum":
        return f"it must be one of {_listed(kind.options)}"
    if error.schema_path[-1:] == ["additionalProperties"] and kind.name in ("additionalProperties", "falseSchema"):
        allowed = list((target(tree, pointer(_rule_at(error, tree)[:-1])) or {}).get("properties", ()))
        return "it has a property that is not allowed" + (f"; those allowed are {_listed(allowed)}" if allowed else "")
    if branches := branches_of(error):
        depth = len(error.instance_path)
        firsts = [
            next((each for each in branch if _rules_out(each, error)), branch[0]) for branch in branches if branch
        ]
        reasons = [_alternative(each, depth, tree) for each in firsts[:_MOST_LISTED]]
        return f"it matches no alternative: {', or '.join(dict.fromkeys(reasons))}"
    return _QUOTING.get(kind.name) or error.message


def _alternative(error: ValidationError, depth: int, tree: Node) -> str:
    inner = error.instance_path[depth:]
    named = inner and inner[-1] in error.schema_path
    return f"for {inner[-1]}, {_reason(error, tree)}" if named else _reason(error, tree)


def _listed(values: list[Any]) -> str:
    shown = ", ".join(json.encode(value).decode() for value in values[:_MOST_LISTED])
    return shown + (f" and {len(values) - _MOST_LISTED} more" if len(values) > _MOST_LISTED else "")
