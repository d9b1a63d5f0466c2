"""What a function returned or raised, as a result for the model."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set, ValuesView
from enum import Enum
from typing import Any

from msgspec import json
from msgspec.structs import replace

from llmvendor.messages.media import Document, Media, true_type
from llmvendor.messages.parts import ToolResult

_TEXT_TYPES = ("text/", "application/json")
_SCALARS = int | float | bytes | bytearray | memoryview | None


def result_of(call_id: str, value: Any) -> ToolResult:
    if isinstance(value, ToolResult):
        return replace(value, tool_call_id=call_id)
    if isinstance(value, Media):
        return ToolResult(call_id, "The result is attached.", media=[value])
    media: list[Media] = []
    value = _plain(value, media)
    text = value if isinstance(value, str) else json.encode(value, enc_hook=_other).decode()
    return ToolResult(call_id, text, media=media)


def failure_of(call_id: str, error: Exception) -> ToolResult:
    return ToolResult(call_id, _sendable(f"{type(error).__name__}: {error}".removesuffix(": ")), is_error=True)


def without_secrets(result: ToolResult, llm: object) -> ToolResult:
    """A tool may use the connection's key too, and quote it in an error. Not every LLM has secrets to mask."""
    masked = getattr(llm, "masked", None)
    if not (masked and isinstance(result.text, str) and isinstance(result.media, tuple)):
        return result
    return replace(result, text=masked(result.text), media=tuple(_masked_file(each, masked) for each in result.media))


def _masked_file(file: Media, masked: Callable[[str], str]) -> Media:
    if not (isinstance(file, Document) and isinstance(file.data, bytes) and true_type(file).startswith(_TEXT_TYPES)):
        return file
    return replace(file, data=masked(file.data.decode("latin-1")).encode("latin-1"))  # Every other byte stays.


def _plain(value: Any, media: list[Media]) -> Any:
    """Collections become lists and dicts, and the media in them move to `media`."""
    if isinstance(value, str):
        return _sendable(value)
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, Media):
        media.append(value)
        return f"(attachment {len(media)})"
    if isinstance(value, Mapping):
        return {key if isinstance(key, str) else _key(key): _plain(item, media) for key, item in value.items()}
    if isinstance(value, Sequence | Set | ValuesView | Iterator):
        return [_plain(item, media) for item in value]
    return value


def _key(key: object) -> str:
    return str(key.value if isinstance(key, Enum) else key)


def _other(value: Any) -> Any:
    return value.model_dump(mode="json") if hasattr(value, "model_dump") else str(value)


def _sendable(text: str) -> str:
    """A file's name can hold a lone surrogate, which no request can."""
    return text.encode(errors="replace").decode()
