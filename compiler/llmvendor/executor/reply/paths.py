"""Turns a plan's paths into functions, once."""

from collections.abc import Callable
from functools import lru_cache
from itertools import takewhile
from typing import Any, cast

from msgspec import Struct

from llmvendor.executor.reply.codegen import Code
from llmvendor.executor.reply.steps import Move, follow, moves_of, reach
from llmvendor.plan.paths import Each, Location, Path

_MOST_BRANCHES = 8
"""Each nests the code, and Python limits that."""

_Lookup = tuple[tuple[Move, ...], str]
"""The moves to a value, and the line that takes it as {0}."""


class First(Struct, frozen=True):
    """Asks for the first value that is not empty, else the first, else None."""

    path: Path


class Every(Struct, frozen=True):
    """Asks for a list of all the values, or of those of one kind."""

    path: Path
    kind: type | None = None


Query = First | Every | tuple["Query", ...]


def container(value: Any, location: Location, last: type) -> Any:
    """The object or array at a location, made where it is missing or is something else."""
    for position, step in enumerate(location, 1):
        kind = last if position == len(location) else list if type(location[position]) is int else dict
        if type(step) is int:
            value.extend([None] * (step + 1 - len(value)))
            child = value[step]
        else:
            child = value.get(step)
        if type(child) is not kind:
            child = value[step] = kind()
        value = child
    return value


def put(value: Any, location: Location, item: Any) -> None:
    container(value, location[:-1], dict)[location[-1]] = item


def _grouped(lookups: list[_Lookup]) -> list[list[_Lookup]]:
    """Lookups that start with the same move go together, unless one would overtake another of its own path."""
    groups: list[list[_Lookup]] = []
    by_start: dict[tuple[Move, ...], int] = {}
    by_line: dict[str, int] = {}
    for moves, line in lookups:
        place = by_start.get(moves[:1], -1) if moves and not isinstance(moves[0], Each) else -1
        if place < by_line.get(line, 0):
            place = by_start[moves[:1]] = len(groups)
            groups.append([])
        by_line[line] = place
        groups[place].append((moves, line))
    return groups


def _run(code: Code, lookups: list[_Lookup], value: str, branches: int = 0) -> None:
    for group in _grouped(lookups) if branches < _MOST_BRANCHES else [[each] for each in lookups]:
        with code.scope():
            if len(group) == 1:
                moves, line = group[0]
                code.add(line.format(follow(code, moves, value)))
                continue
            columns = zip(*(moves for moves, _ in group), strict=False)
            alike = takewhile(lambda column: len(set(column)) == 1 and not isinstance(column[0], Each), columns)
            shared = tuple(column[0] for column in alike)
            inner = code.assigned(follow(code, shared, value))
            _run(code, [(moves[len(shared) :], line) for moves, line in group], inner, branches + 1)


def _answer(code: Code, query: Query, lookups: list[_Lookup]) -> str:
    """Adds a query's lookups. Returns an expression for its answer once they have run."""
    if isinstance(query, tuple):
        return f"({''.join(_answer(code, each, lookups) + ',' for each in query)})"
    if isinstance(query, Every):
        answer, kind = code.assigned("[]"), query.kind
        line = f"{answer}.append({{0}})"
    else:
        code.add(f"{(answer := code.variable())} = None")
        kind, line = None, f"if {answer} is None or {{0}} and not {answer}: {answer} = {{0}}"
    lookups += [(moves_of(route, kind), line) for route in query.path]
    return answer


def find(code: Code, query: Query, value: str) -> str:
    """Writes one walk of a value for all that a query asks. Returns an expression for the answer."""
    if isinstance(query, First) and len(query.path) == 1 and Each not in map(type, query.path[0]):
        return code.assigned(reach(code, cast(Location, query.path[0]), value))
    lookups: list[_Lookup] = []
    answer = _answer(code, query, lookups)
    _run(code, lookups, value)
    return answer


@lru_cache(maxsize=1024)
def search(query: Query, of_object: bool = False) -> Callable[[Any], Any]:
    """A tuple of queries gets a tuple of answers, for far less than each would cost by itself."""
    code = Code("root", objects=["root"] if of_object else [])
    written: Callable[[Any], Any] = code.function(find(code, query, "root"))
    return written


def every(path: Path, kind: type | None = None) -> Callable[[Any], list[Any]]:
    return search(Every(path, kind))


def first(path: Path) -> Callable[[Any], Any]:
    return search(First(path))


def getter(location: Location) -> Callable[[Any], Any]:
    """The value at a location, or None."""
    return first((location,))
