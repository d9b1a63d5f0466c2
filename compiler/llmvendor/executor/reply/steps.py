"""Writes the code that follows one route through a value."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, cast

from llmvendor.executor.reply.codegen import Code
from llmvendor.messages.numbers import NUMBER_TYPES
from llmvendor.plan.paths import Condition, Each, Location, Steps

_OPERATORS = {"==": "==", "!=": "!=", "lacks": "is", "has": "is not", "is": "is", "is not": "is not"}
_TYPED_OPERATORS = {"equals": "==", "differs": "==", "<": "<", "<=": "<=", ">": ">", ">=": ">="}

Move = str | int | Each | type | None
"""A step of a route, or a test of the value so far: that it has this type, or for None that it is not null."""


def _has_index(code: Code, array: str, index: int) -> str:
    return array if index in (0, -1) else f"len({array}) > {code.bind(max(index, -index - 1))}"


def reach(code: Code, location: Location, value: str) -> str:
    """An expression for the value at a location, or None."""
    tests: list[str] = []
    for step in location:
        owner, evaluated = code.kept(value)
        if isinstance(step, str):
            tests += [] if owner in code.objects else [f"type({evaluated}) is dict"]
            value = f"{owner}.get({code.bind(step)})"
        else:
            tests += [f"type({evaluated}) is list", _has_index(code, owner, step)]
            value = f"{owner}[{code.bind(step)}]"
    return f"({value} if {' and '.join(tests)} else None)" if tests else value


def _holds(code: Code, condition: Condition, item: str) -> str:
    """Every test is a comparison: a field that an item lacks is null."""
    found, test, value = reach(code, condition.field, item), condition.test, code.bind(condition.value)
    if test in _OPERATORS:
        return f"{found} {_OPERATORS[test]} {value}"
    found, evaluated = code.kept(found)
    kinds = {str: (str,), int: NUMBER_TYPES, float: NUMBER_TYPES}.get(type(condition.value), ())
    holds = f"(type({evaluated}) in {code.bind(kinds)} and {found} {_TYPED_OPERATORS[test]} {value})"
    return f"not {holds}" if test == "differs" else holds


@lru_cache(maxsize=256)
def _picker(pick: str | int) -> Any:
    code = Code("root")
    return code.function(reach(code, (pick,), "root"))


def _selected(step: Each, value: Any) -> Iterator[Any]:
    """What a slice, several picks or a search at any depth select."""
    if step.slice and type(value) is list and step.slice[2] != 0:
        yield from value[slice(*step.slice)]
    for pick in step.picks:
        yield _picker(pick)(value)
    pending = [value] if step.deep else []
    while pending:
        if type(value := pending.pop()) in (list, dict):
            yield value
            pending += reversed(value if type(value) is list else value.values())


def _required_fields(moves: tuple[Move, ...]) -> list[str]:
    """What an object must have for the filter that the moves start with to lead anywhere. Most filters find nothing."""
    where = cast(Each, moves[0]).where
    needed = [
        test.field[0]
        for test in (where[0] if len(where) == 1 else ())
        if test.field and (test.test == "has" or (test.test in ("==", "is", "equals") and test.value is not None))
    ]
    return [field for field in dict.fromkeys([*needed, *moves[2:3]]) if isinstance(field, str)]


def _each(code: Code, moves: tuple[Move, ...], value: str) -> str:
    """Goes on for each item that the first move selects. Returns the item's variable."""
    step, (items, evaluated), item = cast(Each, moves[0]), code.kept(value), code.variable()
    if step.slice or step.picks or step.deep:
        code.enter(f"for {item} in {code.bind(_selected)}({code.bind(step)}, {evaluated})")
    elif step.members:
        code.require(f"type({evaluated}) is list or type({items}) is dict")
        code.enter(f"for {item} in {items} if type({items}) is list else {items}.values()")
    elif not step.where:
        code.enter(f"for {item} in {require(code, value, list)}")
    elif items in code.objects:
        item = items
        for field in _required_fields(moves):
            code.require(f"{code.bind(field)} in {item}")
    else:
        has_fields = "".join(f" and {code.bind(field)} in {items}" for field in _required_fields(moves))
        code.require(f"type({evaluated}) is dict{has_fields} or type({items}) is list")
        code.enter(f"for {item} in {items} if type({items}) is list else ({items},)")
    if step.where:
        if moves[1] is dict:
            require(code, item, dict)
        groups = [" and ".join(_holds(code, test, item) for test in group) or "True" for group in step.where]
        code.require(" or ".join(groups))
    return item


def require(code: Code, value: str, kind: type | None) -> str:
    """Goes on only if the value is of the kind, or with no kind is not null. Returns its variable."""
    name, evaluated = code.kept(value)
    if name not in code.objects or kind not in (dict, None):
        code.require(f"type({evaluated}) is {code.bind(kind)}" if kind else f"({evaluated}) is not None")
    if kind is dict:
        code.objects |= {name}
    return name


def moves_of(route: Steps, kind: type | None) -> tuple[Move, ...]:
    moves: list[Move] = []
    for step in route:
        moves += [step] if isinstance(step, Each) else [dict if isinstance(step, str) else list, step]
    return (*moves, kind)


def follow(code: Code, moves: tuple[Move, ...], value: str) -> str:
    """Goes on for each value that the moves lead to. Returns an expression for it."""
    for position, move in enumerate(moves):
        if isinstance(move, Each):
            value = _each(code, moves[position:], value)
        elif isinstance(move, str | int):
            step = code.bind(move)
            code.require(f"{step} in {value}" if isinstance(move, str) else _has_index(code, value, move))
            value = f"{value}[{step}]"
        else:
            value = require(code, value, move)
    return value


@contextmanager
def selecting(code: Code, route: Steps, value: str, kind: type | None = None) -> Iterator[str]:
    """What is written inside runs for each value of the kind that the route selects, and never for a null.

    Yields the value's variable.
    """
    with code.scope():
        yield follow(code, moves_of(route, kind), value)
