"""Decides how a request's tools, tool choice and answer schema are sent."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct, json

from llmvendor import schema
from llmvendor.errors import InvalidRequest
from llmvendor.executor.conversation import Fragments, applies_to
from llmvendor.messages import Request, Schema, Tool
from llmvendor.plan.template import fill_text
from llmvendor.plan.types import RequestRules

_encode = json.Encoder().encode


class Expected(Struct, frozen=True):
    """What a reply is validated against."""

    tools: Mapping[str, schema.Checked] = {}
    answer: schema.Checked | None = None


class Features(Struct, frozen=True):
    expected: Expected
    patches: tuple[str, ...] = ()
    values: Mapping[str, bytes] = {}
    absent: tuple[str, ...] = ()
    instruction: str = ""


NO_FEATURES = Features(Expected())


class FeaturePlanner:
    def __init__(self, rules: RequestRules, fragments: Fragments, model: str | None) -> None:
        self._rules = rules
        self._fragments = fragments
        self._strict = rules.strict if rules.strict and applies_to(model, rules.strict.models) else None
        self._cached = lru_cache(maxsize=64)(self._plan)

    def of(self, request: Request) -> Features:
        arguments = tuple(request.tools), request.tool_choice, request.response_schema
        try:
            return self._cached(*arguments)
        except TypeError:  # Something cannot be hashed, so it is invalid: find out what.
            return self._plan(*arguments)

    def _plan(self, tools: Sequence[Tool], choice: str, answer_schema: Schema | None) -> Features:
        if choice not in ("auto", "none"):
            raise InvalidRequest('tool_choice must be "auto" or "none"')
        inputs = _tool_inputs(tools)
        answer = None if answer_schema is None else schema.checked(answer_schema, "the response schema")
        patches: list[str] = []
        values: dict[str, bytes] = {}
        absent: tuple[str, ...] = ()
        instruction = ""
        callable_tools = inputs if choice == "auto" else {}
        enforced: list[dict[str, Any]] = []
        if answer and (native := self._native_schema(answer.tree, bool(callable_tools))):
            tree, strict = native
            patches.append("schema")
            values |= {"schema": _encode(tree), "schematext": _encode(_encode(tree).decode()), "strict": b"true"}
            absent = () if strict else ("strict",)
            enforced += [tree] * strict
        elif answer:
            instruction = fill_text(self._rules.instruction, schematext=_encode(answer.tree).decode())
            if not callable_tools and answer.tree.get("type") == "object" and "jsonmode" in self._fragments.present:
                patches.append("jsonmode")
        if callable_tools or (tools and "notools" in self._fragments.present):
            values["tools"] = self._tools(tools, inputs, enforced)
            patches += ["tools"] if callable_tools else ["tools", "notools"]
        expected = Expected(callable_tools, answer)
        return Features(expected, tuple(patches), values, absent, instruction)

    def _native_schema(self, tree: dict[str, Any], beside_tools: bool) -> tuple[dict[str, Any], bool] | None:
        """The answer schema as the vendor takes it, and whether in strict mode."""
        fragment = self._fragments.present.get("schema")
        if not fragment or not fragment.json or (beside_tools and not fragment.beside_tools):
            return None
        if self._rules.object_answers_only and tree.get("type") != "object":
            return None
        if self._rules.strict and not fragment.json.uses("strict"):  # The vendor has no lenient mode.
            fitted = schema.made_enforceable(tree, self._rules.strict)
            return (fitted, True) if fitted else None
        return schema.widened(tree), self._strict is not None and schema.enforceable([tree], self._strict)

    def _tools(self, tools: Sequence[Tool], inputs: dict[str, schema.Checked], enforced: list[dict[str, Any]]) -> bytes:
        rules = self._strict
        room = (rules.max_tools or len(tools)) if rules else 0
        encoded = []
        for tool in tools:
            tree = schema.as_tool_input(inputs[tool.name].tree)
            strict = rules is not None and room > 0 and schema.enforceable([*enforced, tree], rules)
            if rules and strict:
                room -= 1
                if rules.max_optional is not None or rules.max_unions is not None:
                    enforced.append(tree)
            stated = strict or (rules is not None and rules.always_stated)
            absent = [name for name, given in (("strict", stated), ("description", tool.description)) if not given]
            values = {"name": tool.name, "description": tool.description, "schema": tree, "strict": strict}
            encoded.append(self._fragments.fill("tool", "tools", *absent)({k: _encode(v) for k, v in values.items()}))
        return b",".join(encoded)


def _tool_inputs(tools: Sequence[Tool]) -> dict[str, schema.Checked]:
    inputs = {}
    for tool in tools:
        if not isinstance(tool, Tool) or not isinstance(tool.name, str) or not isinstance(tool.description, str):
            raise InvalidRequest("each tool must be a Tool, with a str for its name and for its description")
        if not tool.name or tool.name in inputs:
            raise InvalidRequest(f"each tool needs a name of its own, and {tool.name!r} is not one")
        inputs[tool.name] = checked = schema.checked(tool.input_schema, f"the input schema of {tool.name!r}")
        if "object" not in checked.tree.get("type", "object"):
            raise InvalidRequest(f'the input schema of {tool.name!r} must have "type": "object"')
    return inputs
