"""What goes into a call and what comes out. Values are checked by the call, not on construction."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import force_setattr

from llmvendor.frozen import snapshot
from llmvendor.turn import AssistantTurn

_COLLECTIONS = (list, Iterable)
Schema = Mapping[str, Any] | str


class Text(Struct, frozen=True, gc=False):
    text: str


class Image(Struct, frozen=True):
    data: bytes
    media_type: str
    """image/jpeg, image/png, image/gif or image/webp."""

    def __repr__(self) -> str:
        return f"Image(<{len(self.data)} bytes>, {self.media_type!r})"


class ToolResult(Struct, frozen=True):
    tool_call_id: str
    text: str
    is_error: bool = False


Part = Text | Image | ToolResult


class User:
    """A user turn. A `str` stands for a `Text`."""

    __slots__ = ("_encoded", "_given")
    _encoded: tuple[object, object, bytes]
    """Unset, or the last encoding of this turn, after the encoder and the calls that it answered."""

    def __init__(self, *parts: Part | str) -> None:
        self._given = parts

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple([Text(part) if isinstance(part, str) else part for part in self._given])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, User) and self.parts == other.parts

    def __hash__(self) -> int:
        return hash(self.parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return User, self.parts

    def __repr__(self) -> str:
        return f"User({', '.join(map(repr, self.parts))})"


Turn = User | AssistantTurn


class Tool(Struct, frozen=True, cache_hash=True):
    name: str
    description: str
    input_schema: Schema

    def __post_init__(self) -> None:
        force_setattr(self, "input_schema", snapshot(self.input_schema))


class Request(Struct, frozen=True):
    turns: Sequence[Turn]
    system: str | None = None
    tools: Sequence[Tool] = ()
    tool_choice: Literal["auto", "none"] = "auto"
    response_schema: Schema | None = None
    max_tokens: int | None = None
    params: Mapping[str, str | float | bool | None] | None = None
    """This call's values for parameters that the plan declares. `None` leaves a parameter out."""

    def __post_init__(self) -> None:
        if type(self.turns) is not tuple and isinstance(self.turns, _COLLECTIONS):
            force_setattr(self, "turns", tuple(self.turns))
        if type(self.tools) is not tuple and isinstance(self.tools, _COLLECTIONS):
            force_setattr(self, "tools", tuple(self.tools))
        if self.response_schema is not None:
            force_setattr(self, "response_schema", snapshot(self.response_schema))
        if self.params is not None and (params := snapshot(self.params)) == self.params:  # NaN would become None.
            force_setattr(self, "params", params)

    def followed_by(self, *turns: Turn) -> Request:
        """The same request with more turns at its end."""
        return Request(
            (*self.turns, *turns),
            self.system,
            self.tools,
            self.tool_choice,
            self.response_schema,
            self.max_tokens,
            self.params,
        )


class StopReason(StrEnum):
    END_TURN = "end_turn"
    TOOL_USE = "tool_use"
    MAX_TOKENS = "max_tokens"
    REFUSAL = "refusal"
    end_turn = END_TURN
    tool_use = TOOL_USE
    max_tokens = MAX_TOKENS
    refusal = REFUSAL


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: dict[str, Any]
    arguments_json: str


class Usage(Struct, frozen=True, gc=False):
    input_uncached: int
    cache_read: int
    cache_write: int
    output: int


class Response(Struct, frozen=True):
    text: str
    tool_calls: tuple[ToolCall, ...]
    structured: Any
    structured_json: str | None
    stop_reason: StopReason
    usage: Usage | None
    model: str | None
    assistant_turn: AssistantTurn


class Reasoning(Struct, frozen=True, gc=False):
    """A piece of the model's reasoning, in a stream's events."""

    text: str


StreamEvent = Text | Reasoning | ToolCall


class Stats(Struct, frozen=True):
    uptime_ms: int
    bytes_sent: int
    bytes_received: int
    request_count: int
    tokens_in: int
    tokens_out: int
    reply_chunks: int
    cost: float | None
    ended: bool
