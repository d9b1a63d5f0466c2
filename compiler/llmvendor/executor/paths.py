"""Turns a plan's paths into closures, once."""

from collections.abc import Callable
from typing import Any

from llmvendor.plan.types import Each, Location, Path, Route

Visit = Callable[[Any, Any, Any], None]
"""Called with a selected value, and two arguments that are passed along untouched."""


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


def _each(step: Each, visit: Visit) -> Visit:
    """Every test is a comparison: a field that an item lacks is None."""
    groups = [
        [
            (
                test.field[0],
                getter(test.field[1:]) if test.field[1:] else None,
                test.value,
                test.test in ("==", "lacks"),
            )
            for test in group
        ]
        for group in step.where
    ] or [[]]

    def run(value: Any, first: Any, second: Any) -> None:
        for item in value if type(value) is list else (value,) if step.where and type(value) is dict else ():
            for tests in groups:
                for field, further, wanted, equal in tests:
                    found = item.get(field) if type(item) is dict else None
                    if ((further(found) if further else found) == wanted) is not equal:
                        break
                else:
                    if item is not None:
                        visit(item, first, second)
                    break

    return run


def _step(step: Any, visit: Visit) -> Visit:
    def field(value: Any, first: Any, second: Any) -> None:
        if type(value) is dict and (child := value.get(step)) is not None:
            visit(child, first, second)

    def item(value: Any, first: Any, second: Any) -> None:
        if type(value) is list and len(value) >= needed and (child := value[step]) is not None:
            visit(child, first, second)

    if type(step) is not int:
        return field
    needed = step + 1 if step >= 0 else -step
    return item


def descend(route: Route, visit: Visit) -> Visit:
    """Visits every value that a route selects, except nulls."""
    for step in reversed(route):
        visit = _each(step, visit) if isinstance(step, Each) else _step(step, visit)
    return visit


def _selector(path: Path, only_first: bool) -> Callable[[Any], Any]:
    routes = []
    for route in path:
        plain = next((index for index, step in enumerate(route) if isinstance(step, Each)), len(route))
        rest = descend(route[plain:], lambda value, found, _: found.append(value)) if route[plain:] else None
        routes.append((route[:plain], rest))

    def select(root: Any) -> Any:
        found: list[Any] = []
        for steps, rest in routes:
            value = root
            for step in steps:
                if type(value) is dict:
                    value = value.get(step)
                elif type(value) is list and type(step) is int and -len(value) <= step < len(value):
                    value = value[step]
                else:
                    break
            else:
                if value is None:
                    continue
                if rest:
                    rest(value, found, None)
                elif only_first and value and not found:
                    return value
                else:
                    found.append(value)
        if only_first:
            return next(filter(None, found), found[0]) if found else None
        return found

    return select


def every(path: Path) -> Callable[[Any], list[Any]]:
    return _selector(path, False)


def first(path: Path) -> Callable[[Any], Any]:
    """The first value that is not empty, else the first, else None."""
    if len(path) == 1 and len(path[0]) == 1 and type(name := path[0][0]) is str:
        return lambda value: value.get(name) if type(value) is dict else None
    return _selector(path, True)


def getter(location: Location) -> Callable[[Any], Any]:
    """The value at a location, or None."""
    return first((location,))
