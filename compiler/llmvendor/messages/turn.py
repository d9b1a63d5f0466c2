"""The model's turn of a conversation, and its stored form."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import msgspec
from msgspec import Raw, Struct, json

from llmvendor.errors import InvalidRequest
from llmvendor.messages.names import wire_name
from llmvendor.support.files import text_of

if TYPE_CHECKING:
    from llmvendor.messages.response import ToolCall

TURN_FORMAT = 2
NO_ANSWER = "(no answer)"
"""Stands for a turn with no text and no calls, because vendors refuse an empty one."""
_check_object = json.Decoder(dict[str, Raw]).decode


def digest(text: str) -> str:
    """A turn keeps digests of its origin and its connection's name, so that whoever holds it learns neither."""
    from hashlib import sha256

    return sha256(text.encode()).hexdigest()[:16]


class OpenCall(Struct, frozen=True, gc=False, omit_defaults=True):
    """A tool call that the next user turn answers."""

    id: str
    name: str
    id_on_wire: bool
    arguments: str = "{}"
    """A JSON object."""
    valid: bool = True
    tool: str = ""
    """The caller's name for the tool, where `name` had to differ for the vendor's sake."""


class TurnData(Struct, frozen=True, gc=False):
    dialect: str
    """Empty in a turn that was written by hand."""
    wire: bytes
    """The vendor's messages as JSON, separated by commas."""
    calls: tuple[OpenCall, ...] = ()
    rejected: bool = False
    """The calls were invalid or cut off, so those left unanswered are reported to the model as not run."""
    text: str | None = None
    """None where a turn of format 1 is in a dialect that only its own vendor can read."""
    origin: str = ""
    """The digest of the vendor, host, key reference and model. Format 1 had none."""
    connection: str = ""
    """The digest of the connection's name."""
    restarts: bool = False
    """The vendor had refused its earlier turns, and wrote this one after they were rebuilt."""


class _Version(Struct):
    format: int


class StoredTurn(_Version, omit_defaults=True, gc=False):
    dialect: str
    messages: Raw
    calls: tuple[OpenCall, ...]
    rejected: bool
    text: str | None = None
    origin: str = ""
    connection: str = ""
    restarts: bool = False


class AssistantTurn:
    """An answer's text and calls, and beside them the vendor's own bytes, which only that vendor gets back."""

    __slots__ = ("_data", "_rebuilt")
    _data: TurnData
    _rebuilt: tuple[object, int, bytes] | None
    """The last encoding of this turn for another vendor, after the encoder and the position that it depended on."""

    def __init__(self, *_: NoReturn) -> None:
        raise TypeError("an AssistantTurn comes from a response or from from_json(); write one with Assistant(text)")

    @property
    def text(self) -> str:
        return self._data.text or ""

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        """The valid calls."""
        from llmvendor.messages.response import ToolCall

        calls = [call for call in self._data.calls if call.valid]
        return tuple(ToolCall(c.id, c.tool or c.name, json.decode(c.arguments), c.arguments) for c in calls)

    def to_json(self) -> str:
        try:
            return json.encode(store_turn(self)).decode()
        except UnicodeError as error:
            raise InvalidRequest(f"the turn cannot be saved: {error}") from None

    @staticmethod
    def from_json(text: str | bytes) -> AssistantTurn:
        what = "a saved assistant turn"
        try:
            text = text_of(text)
            version = json.decode(text, type=_Version).format
            what += f" of format {version}"
            _check_version(version)
            return open_turn(json.decode(text, type=StoredTurn))
        except (msgspec.MsgspecError, TypeError, ValueError, RecursionError) as error:
            raise InvalidRequest(f"not {what}: {error}") from None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AssistantTurn) and self._data == other._data

    def __hash__(self) -> int:
        return hash(self._data)

    def __reduce__(self) -> tuple[Any, ...]:
        return AssistantTurn.from_json, (self.to_json(),)

    def __repr__(self) -> str:
        return f"<AssistantTurn in the {self._data.dialect} dialect>"


class Assistant(AssistantTurn):
    """A turn of the model's that is written by hand. Like a request, it is checked when it is used."""

    def __init__(self, text: str = "", tool_calls: Iterable[ToolCall] = ()) -> None:
        self._given, self._rebuilt = (text, tuple(tool_calls or ())), None

    @cached_property
    def _data(self) -> TurnData:  # type: ignore[override]
        text, given = self._given
        if not isinstance(text, str):
            raise InvalidRequest(f"the text of an Assistant must be a str, not {type(text).__name__}")
        calls = tuple(map(_written_call, given))
        if len({call.id for call in calls}) < len(calls):
            raise InvalidRequest("each tool call of an Assistant needs an id of its own")
        return TurnData("", b"", calls, False, text)

    def __repr__(self) -> str:
        text, calls = self._given
        return f"Assistant({text!r}, {calls!r})" if calls else f"Assistant({text!r})"


def _written_call(call: ToolCall) -> OpenCall:
    match [getattr(call, field, None) for field in ("id", "name", "arguments")]:
        case [str(call_id), str(name), dict(arguments)] if name:
            try:
                text = json.encode(arguments).decode()
            except (TypeError, ValueError, RecursionError) as error:
                raise InvalidRequest(f"the arguments of the call {call_id!r} are not JSON: {error}") from None
            if call.arguments_json != text and _parsed(call.arguments_json) == arguments:
                text = call.arguments_json
            sent = wire_name(name)
            return OpenCall(call_id, sent, True, text, tool="" if sent == name else name)
    raise InvalidRequest("each tool call of an Assistant must be a ToolCall, with an id, a name and a dict")


def _parsed(text: str) -> Any:
    try:
        return json.decode(text)
    except (msgspec.DecodeError, TypeError):
        return None


def make_turn(data: TurnData) -> AssistantTurn:
    turn = object.__new__(AssistantTurn)
    turn._data, turn._rebuilt = data, None
    return turn


def mark_restart(turn: AssistantTurn) -> None:
    turn._data = msgspec.structs.replace(turn._data, restarts=True)


def store_turn(turn: AssistantTurn) -> StoredTurn:
    dialect, wire, *rest = msgspec.structs.astuple(turn._data)
    return StoredTurn(TURN_FORMAT, dialect, Raw(b"[%b]" % wire), *rest)


def _check_version(version: int) -> None:
    if not 1 <= version <= TURN_FORMAT:
        raise InvalidRequest(f"the saved turn has format {version}; this llmvendor reads formats 1 to {TURN_FORMAT}")


def open_turn(stored: StoredTurn) -> AssistantTurn:
    """Raises ValueError or msgspec's errors for damage."""
    wire, text, calls = json.format(stored.messages, indent=-1), stored.text, stored.calls
    if not wire.startswith(b"["):
        raise ValueError("its messages are not an array")
    if stored.format != TURN_FORMAT:
        from llmvendor.messages.first_format import recover

        _check_version(stored.format)
        text, calls = recover(stored.dialect, json.decode(wire), calls)
    for call in calls:
        _check_object(call.arguments)  # It goes into a request as it is.
    data = TurnData(
        stored.dialect, wire[1:-1], calls, stored.rejected, text, stored.origin, stored.connection, stored.restarts
    )
    if data.dialect:
        return make_turn(data)
    turn = Assistant(text or "", make_turn(data).tool_calls if calls else ())
    turn._data = data
    return turn
