"""Turns a plan's paths into functions, once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import takewhile
from typing import Any, cast

from msgspec import Struct

from llmvendor.executor.reply.codegen import Code
from llmvendor.plan.paths import Condition, Each, Location, Path, Steps

_OPERATORS = {"==": "==", "!=": "!=", "lacks": "is", "has": "is not", "is": "is", "is not": "is not"}
_TYPED_OPERATORS = {"equals": "==", "differs": "==", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_MOST_BRANCHES = 8
"""Each nests the code, and Python limits that."""

_Move = str | int | Each | type | None
"""A step of a route, or a test of the value so far: that it has this type, or for None that it is not null."""
_Errand = tuple[tuple[_Move, ...], str]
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


def _has_index(code: Code, array: str, index: int) -> str:
    return array if index in (0, -1) else f"len({array}) > {code.bind(max(index, -index - 1))}"


def _reach(code: Code, location: Location, value: str) -> str:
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
    found, test, value = _reach(code, condition.field, item), condition.test, code.bind(condition.value)
    if test in _OPERATORS:
        return f"{found} {_OPERATORS[test]} {value}"
    found, evaluated = code.kept(found)
    kinds = {str: (str,), int: (int, float), float: (int, float)}.get(type(condition.value), ())
    holds = f"(type({evaluated}) in {code.bind(kinds)} and {found} {_TYPED_OPERATORS[test]} {value})"
    return f"not {holds}" if test == "differs" else holds


def _selected(step: Each, value: Any) -> Iterator[Any]:
    """What a slice, several picks or a search at any depth select."""
    if step.slice and type(value) is list and step.slice[2] != 0:
        yield from value[slice(*step.slice)]
    for pick in step.picks:
        yield getter((pick,))(value)
    pending = [value] if step.deep else []
    while pending:
        if type(value := pending.pop()) in (list, dict):
            yield value
            pending += reversed(value if type(value) is list else value.values())


def _required_fields(moves: tuple[_Move, ...]) -> list[str]:
    """What an object must have for the filter that the moves start with to lead anywhere. Most filters find nothing."""
    where = cast(Each, moves[0]).where
    needed = [
        test.field[0]
        for test in (where[0] if len(where) == 1 else ())
        if test.field and (test.test == "has" or (test.test in ("==", "is", "equals") and test.value is not None))
    ]
    return [field for field in dict.fromkeys([*needed, *moves[2:3]]) if isinstance(field, str)]


def _each(code: Code, moves: tuple[_Move, ...], value: str) -> str:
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


def _moves(route: Steps, kind: type | None) -> tuple[_Move, ...]:
    moves: list[_Move] = []
    for step in route:
        moves += [step] if isinstance(step, Each) else [dict if isinstance(step, str) else list, step]
    return (*moves, kind)


def _follow(code: Code, moves: tuple[_Move, ...], value: str) -> str:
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
        yield _follow(code, _moves(route, kind), value)


def _companies(errands: list[_Errand]) -> list[list[_Errand]]:
    """Errands that start with the same move go together, unless one would overtake another of its own path."""
    companies: list[list[_Errand]] = []
    by_start: dict[tuple[_Move, ...], int] = {}
    by_line: dict[str, int] = {}
    for moves, line in errands:
        place = by_start.get(moves[:1], -1) if moves and not isinstance(moves[0], Each) else -1
        if place < by_line.get(line, 0):
            place = by_start[moves[:1]] = len(companies)
            companies.append([])
        by_line[line] = place
        companies[place].append((moves, line))
    return companies


def _run(code: Code, errands: list[_Errand], value: str, branches: int = 0) -> None:
    for company in _companies(errands) if branches < _MOST_BRANCHES else [[each] for each in errands]:
        with code.scope():
            if len(company) == 1:
                moves, line = company[0]
                code.add(line.format(_follow(code, moves, value)))
                continue
            columns = zip(*(moves for moves, _ in company), strict=False)
            alike = takewhile(lambda column: len(set(column)) == 1 and not isinstance(column[0], Each), columns)
            shared = tuple(column[0] for column in alike)
            inner = code.assigned(_follow(code, shared, value))
            _run(code, [(moves[len(shared) :], line) for moves, line in company], inner, branches + 1)


def _answer(code: Code, query: Query, errands: list[_Errand]) -> str:
    """Adds a query's errands. Returns an expression for its answer once they have run."""
    if isinstance(query, tuple):
        return f"({''.join(_answer(code, each, errands) + ',' for each in query)})"
    if isinstance(query, Every):
        answer, kind = code.assigned("[]"), query.kind
        line = f"{answer}.append({{0}})"
    else:
        code.add(f"{(answer := code.variable())} = None")
        kind, line = None, f"if {answer} is None or {{0}} and not {answer}: {answer} = {{0}}"
    errands += [(_moves(route, kind), line) for route in query.path]
    return answer


def find(code: Code, query: Query, value: str) -> str:
    """Writes one walk of a value for all that a query asks. Returns an expression for the answer."""
    if isinstance(query, First) and len(query.path) == 1 and Each not in map(type, query.path[0]):
        return code.assigned(_reach(code, cast(Location, query.path[0]), value))
    errands: list[_Errand] = []
    answer = _answer(code, query, errands)
    _run(code, errands, value)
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
