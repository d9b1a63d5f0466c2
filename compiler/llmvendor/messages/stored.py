"""A whole request as JSON. A user's turn is an array of parts, and the model's is a saved turn."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct, json

from llmvendor.errors import InvalidRequest
from llmvendor.messages.media import Audio, Document, Image, Media
from llmvendor.messages.parts import Part, Text, ToolResult, User
from llmvendor.messages.request import Request, Tool, Turn
from llmvendor.messages.turn import AssistantTurn, StoredTurn, open_turn, store_turn
from llmvendor.support.files import text_of

REQUEST_FORMAT = 1
_DAMAGE = (msgspec.MsgspecError, TypeError, ValueError, RecursionError)


class _Stored(Struct, omit_defaults=True, forbid_unknown_fields=True):
    pass


class _Media(_Stored):
    media_type: str
    data: bytes = b""
    name: str | None = None
    url: str | None = None


class _Image(_Media, tag="image"):
    pass


class _Document(_Media, tag="document"):
    pass


class _Audio(_Media, tag="audio"):
    pass


_KINDS = ((Image, _Image), (Audio, _Audio), (Document, _Document))


class _Result(_Stored, tag="result"):
    tool_call_id: str
    text: str
    is_error: bool = False
    media: list[_Image | _Document | _Audio] = []


class _Tool(_Stored):
    name: str
    description: str
    input_schema: dict[str, Any] | str


class _Version(Struct):
    format: int


class _Request(_Version, omit_defaults=True, forbid_unknown_fields=True):
    turns: list[list[str | _Image | _Document | _Audio | _Result] | StoredTurn]
    system: str | None = None
    tools: list[_Tool] = []
    tool_choice: str | _Tool = "auto"
    response_schema: dict[str, Any] | str | None = None
    max_tokens: int | None = None
    params: dict[str, str | int | float | bool | None] | None = None


_decode = json.Decoder(_Request).decode


def dump_request(request: Request[Any]) -> str:
    choice = request.tool_choice
    try:
        stored = _Request(
            REQUEST_FORMAT,
            [_store_turn(turn) for turn in request.turns],
            request.system,
            [_store_tool(tool) for tool in request.tools],
            _store_tool(choice) if isinstance(choice, Tool) else choice,
            _plain(request.response_schema),
            request.max_tokens,
            _plain(request.params),
        )
        data = json.encode(stored)
        _decode(data)  # What could not be opened again must fail now, while the caller still has it.
    except (*_DAMAGE, AttributeError) as error:
        raise InvalidRequest(f"the request cannot be saved: {error}") from None
    return data.decode()


def _plain(value: Any) -> Any:
    """A type gives its schema."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return dict(value)
    from llmvendor.messages.typed import schema_of

    return dict(schema_of(value))


def _store_tool(tool: Tool) -> _Tool:
    return _Tool(tool.name, tool.description, _plain(tool.input_schema))


def _store_turn(turn: Turn) -> Any:
    if isinstance(turn, AssistantTurn):
        return store_turn(turn)
    if not isinstance(turn, User):
        raise TypeError(f"a turn must be a User or an AssistantTurn, not {type(turn).__name__}")
    return [_store_part(part) for part in turn.parts]


def _store_part(part: Part) -> Any:
    if isinstance(part, Text):
        return part.text
    if isinstance(part, ToolResult):
        return _Result(part.tool_call_id, part.text, part.is_error, [_store_part(each) for each in part.media])
    for kind, stored in _KINDS:
        if isinstance(part, kind):
            return stored(part.media_type, bytes(memoryview(part.data)), part.name, part.url)
    raise TypeError(f"{type(part).__name__} is not a part of a turn")


def load_request(text: str | bytes) -> Request[Any]:
    try:
        text = text_of(text)
        try:
            stored = _decode(text)
        except msgspec.ValidationError:
            _check_version(json.decode(text, type=_Version).format)
            raise
        _check_version(stored.format)
        turns = [_open_user(turn) if isinstance(turn, list) else open_turn(turn) for turn in stored.turns]
    except _DAMAGE as error:
        raise InvalidRequest(f"not a saved request: {error}") from None
    tools = [_open_tool(tool) for tool in stored.tools]
    choice: Any = _open_tool(stored.tool_choice) if isinstance(stored.tool_choice, _Tool) else stored.tool_choice
    return Request(turns, stored.system, tools, choice, stored.response_schema, stored.max_tokens, stored.params)


def _check_version(version: int) -> None:
    if version != REQUEST_FORMAT:
        raise InvalidRequest(f"the saved request has format {version}; this llmvendor reads format {REQUEST_FORMAT}")


def _open_tool(tool: _Tool) -> Tool:
    return Tool(tool.name, tool.description, tool.input_schema)


def _open_user(parts: list[str | _Image | _Document | _Audio | _Result]) -> User:
    return User(_open_part(parts[0])) if len(parts) == 1 else User(*map(_open_part, parts))


def _open_part(part: str | _Media | _Result) -> Part | str:
    if isinstance(part, str):
        return part
    if isinstance(part, _Result):
        return ToolResult(part.tool_call_id, part.text, part.is_error, tuple(map(_open_media, part.media)))
    return _open_media(part)


def _open_media(part: _Media) -> Media:
    kind = next(kind for kind, stored in _KINDS if type(part) is stored)
    return kind(part.data, part.media_type, part.name, part.url)
