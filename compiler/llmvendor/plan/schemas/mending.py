"""Undoes two things that leave a value's meaning clear: strict mode's nulls, and a member given as a JSON string."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from msgspec import DecodeError

from llmvendor.messages.numbers import read_decimals
from llmvendor.plan.schemas.faults import branches_of

if TYPE_CHECKING:
    from jsonschema_rs import ValidationError, Validator

_Change = tuple[list[str | int], Any]
"""A place, and its new value. None deletes the member."""
_ROUNDS = 3


def mend(value: Any, validator: Validator, null_means_absent: bool) -> bool:
    """Changes the value in place, only where the schema refuses it as it is. Tells whether it is valid then."""
    for _ in range(_ROUNDS):
        changes = [each for error in validator.iter_errors(value) for each in _changes(error, null_means_absent) or ()]
        if not changes:
            break
        for (*path, last), new in changes:
            holder = value
            for step in path:
                holder = holder[step if isinstance(holder, list) else str(step)]
            if new is not None:
                holder[last if isinstance(holder, list) else str(last)] = new
            elif isinstance(holder, dict):
                holder.pop(str(last), None)
        if validator.is_valid(value):
            return True
    return False


def _changes(error: ValidationError, null_means_absent: bool) -> list[_Change] | None:
    """None if the error has another cause too."""
    place, given = error.instance_path, error.instance
    if place and given is None and null_means_absent:
        return [(place, None)]
    if place and error.kind.name == "type" and isinstance(given, str) and given.lstrip()[:1] in ("{", "["):
        with suppress(DecodeError):
            return [(place, read_decimals(given))]
    for branch in branches_of(error):
        found = [_changes(each, null_means_absent) for each in branch]
        if None not in found:
            return [change for changes in found for change in changes or ()]
    return None
