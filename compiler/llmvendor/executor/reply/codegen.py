"""Writes the functions that follow a plan's paths and rules, as straight-line Python.

Nothing from a plan is put in the source. Each name, index and value is bound to a variable, so it stays data.
All the text at content[*].text is found by:

    v1 = []
    if type(root) is dict and c0 in root and type(v2 := root[c0]) is list:
        for v3 in v2:
            if type(v3) is dict and c1 in v3 and type(v4 := v3[c1]) is c2:
                v1.append(v4)
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from llmvendor.errors import ConfigError


class Code:
    """The body of one function."""

    def __init__(self, parameters: str, objects: Iterable[str] = ()) -> None:
        self.objects = frozenset(objects)
        """The variables that are known to hold a dict here."""
        self._lines = [f"def follow({parameters}):"]
        self._depth = 1
        self._variables = 0
        self._in_test = False
        self._bound: dict[str, Any] = {}

    def bind(self, value: object) -> str:
        """The name that the function knows a value by."""
        self._bound[name := f"c{len(self._bound)}"] = value
        return name

    def variable(self) -> str:
        self._variables += 1
        return f"v{self._variables}"

    def kept(self, expression: str) -> tuple[str, str]:
        """A variable for an expression, and the text that evaluates it into that variable."""
        name = expression if expression.isidentifier() else self.variable()
        return name, name if name == expression else f"{name} := {expression}"

    def assigned(self, expression: str) -> str:
        """A variable that holds an expression's value from here on."""
        name, _ = self.kept(expression)
        if name != expression:
            self.add(f"{name} = {expression}")
        return name

    def add(self, *lines: str) -> None:
        self._in_test = False
        self._lines += [" " * self._depth + line for line in lines]

    def enter(self, header: str) -> None:
        """Opens a block, which lasts to the end of the scope."""
        self.add(header + ":")
        self._depth += 1

    def require(self, test: str) -> None:
        """The rest of the scope runs only if the test holds. Tests in a row share one `if`, to nest less."""
        if self._in_test:
            self._lines[-1] = f"{self._lines[-1][:-1]} and ({test}):"
        else:
            self.enter(f"if ({test})")
        self._in_test = True

    @contextmanager
    def scope(self) -> Iterator[None]:
        depth, objects, self._in_test = self._depth, self.objects, False
        yield
        if self._depth > depth and self._lines[-1].endswith(":"):
            self.add("pass")
        self._depth, self.objects, self._in_test = depth, objects, False

    def function(self, result: str = "None") -> Any:
        self.add(f"return {result}")
        try:
            exec(compile("\n".join(self._lines), "<llmvendor plan>", "exec"), self._bound)
        except SyntaxError:
            raise ConfigError("the plan is damaged: its paths or stream rules are nested too deeply") from None
        return self._bound.pop("follow")
