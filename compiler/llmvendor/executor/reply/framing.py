"""Cuts a byte stream into events. Work is linear however the bytes are split."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, Protocol
from zlib import crc32

from msgspec import DecodeError, json

from llmvendor.errors import Unavailable
from llmvendor.messages.numbers import read_floats

MAX_EVENT_BYTES = 32 << 20
_SMALL_EVENT_BYTES = 2048

Event = tuple[str, Any]
"""The frame's name, and its JSON value or else its text."""

_NOT_JSON = (DecodeError, UnicodeError, RecursionError)
_SURROGATE = rb'(?i)\\\\|(\\ud[89ab]\w\w)(?:(\\ud[c-f]\w\w)|("))?|(")?(\\ud[c-f]\w\w)'
_NOT_FINITE = rb'("(?:[^"\\]++|\\.)*+"?)|-?Infinity|NaN'


class Framer(Protocol):
    def feed(self, data: bytes) -> Iterator[Event]:
        """Empty data is the end of the stream."""


class Mender:
    """Mends JSON from servers that cut text between the two halves of a surrogate pair, or send it as a number."""

    _high_half = last_line = b""

    def spelling(self, field: str, number: Any) -> str:
        """A piece of text that came as a number is kept as it was written, so that -0 is not 0."""
        written = re.findall(rb'"%b":\s*(-?[0-9][0-9.eE+-]*)' % re.escape(field.encode()), self.last_line)
        return bytes(written[0] if len(written) == 1 else json.encode(number)).decode()

    def mend(self, found: re.Match[bytes]) -> bytes:
        high, paired, at_end, at_start, low = found.groups()
        if paired or not (high or low):
            return found[0]
        if at_end:
            self._high_half = high
            return at_end
        held, self._high_half = self._high_half, b""
        return (at_start or b"") + (held + low if held and at_start else rb"\ufffd")


def decode_leniently(payload: bytes, stream: Mender | None = None) -> Any:
    """The JSON value, or else the text."""
    try:
        return read_floats(payload)
    except _NOT_JSON:
        pass
    if b"\\u" in payload:
        with suppress(*_NOT_JSON):
            return read_floats(re.sub(_SURROGATE, (stream or Mender()).mend, payload))
    if b"Infinity" in payload or b"NaN" in payload:  # Servers in Python write these, in log probabilities.
        with suppress(*_NOT_JSON):
            return read_floats(re.sub(_NOT_FINITE, lambda found: found[1] or b'"%b"' % found[0], payload))
    return payload.decode(errors="replace").strip()


def _check_size(size: int) -> None:
    if size > MAX_EVENT_BYTES:
        raise Unavailable(f"a stream event is larger than the limit of {MAX_EVENT_BYTES >> 20} MiB", retryable=False)


class _Lines(Mender):
    def __init__(self) -> None:
        self._partial = bytearray()
        self._after_cr = False

    def lines(self, data: bytes) -> list[bytes]:
        if not data:
            data = b"\n\n"
        elif self._after_cr and data[0] == 10:
            data = data[1:]
        lines = data.splitlines()  # For bytes this cuts at CR, LF and CRLF only.
        self._after_cr = data[-1:] == b"\r"
        rest = lines.pop() if data and data[-1] not in b"\r\n" else b""
        if lines and self._partial:
            lines[0] = bytes(self._partial) + lines[0]
            self._partial.clear()
        if rest:
            self._partial += rest
            _check_size(len(self._partial))
        return lines


class Ndjson(_Lines):
    def feed(self, data: bytes) -> Iterator[Event]:
        for line in self.lines(data):
            if line.strip():
                self.last_line = line
                yield "", decode_leniently(line, self)


@lru_cache(maxsize=64)
def _event_name(line: bytes) -> str:
    return line[6:200].strip().decode(errors="replace")


class Sse(_Lines):
    """Also reads what strict parsers lose: events with no blank line between them, bare JSON and `error:` lines."""

    def __init__(self) -> None:
        super().__init__()
        self._name = ""
        self._event: Any = None
        self._spread = bytearray()

    def feed(self, data: bytes) -> Iterator[Event]:
        spread, name, event = self._spread, self._name, self._event
        for line in self.lines(data):
            if not line:
                if spread:
                    if spread.strip():
                        yield name, decode_leniently(bytes(spread), self)
                    spread.clear()
                elif name == "error":  # The name came after its data, or has none.
                    yield name, event or ""
                name, event = "", None
            elif spread:
                self.last_line = b""
                if line.startswith(b"event:"):
                    name = _event_name(line)
                elif not line.startswith((b":", b"id:", b"retry:")):
                    spread += b"\n" + line.removeprefix(b"data:")
                    _check_size(len(spread))
            elif (field := line[:5]) == b"data:":
                self.last_line = line
                try:
                    yield name, (event := read_floats(line[5:]))
                except _NOT_JSON:
                    spread += line[5:].strip()
            elif field == b"event":
                name = _event_name(line)
            elif line[0] in b"{[":
                spread += line
            elif line.startswith(b"error:"):
                yield "error", {"error": decode_leniently(line[6:], self)}
        self._name, self._event = name, event


def _items_of(events: bytearray) -> list[Any]:
    """Only objects count, as the search finds nothing else, and the result must not depend on the split."""
    try:
        items = read_floats(b"[" + events + b"]") if events.endswith(b"}") else []
    except _NOT_JSON:
        return []
    return items if set(map(type, items)) == {dict} else []


class JsonArray(Mender):
    def __init__(self) -> None:
        self._to_brace = re.compile(rb'(?:[^"{}]++|"(?:[^"\\]++|\\.)*+")*+', re.DOTALL)
        self._to_quote = re.compile(rb'(?:[^"\\]++|\\.)*+', re.DOTALL)
        self._buffer = bytearray()
        self._position = self._depth = 0
        self._in_string = False

    def _whole_events(self) -> list[Any]:
        """Guesses where the last whole event ends. A wrong guess does not decode, and leaves all to the search."""
        text = self._buffer.lstrip(b"[, \t\r\n")
        events = text.rstrip(b"], \t\r\n")
        whole = _items_of(events)
        if not whole:  # Events mostly open with the same field, so the last one starts where that last appears.
            events = text[: text.rfind(text[: text.find(b":")])].rstrip(b", \t\r\n")
            whole = _items_of(events)
        if whole:
            self._buffer[:] = text[len(events) :]
            self._position, self._depth, self._in_string = 0, 0, False
        return whole

    def feed(self, data: bytes) -> Iterator[Event]:
        buffer = self._buffer
        held = len(buffer)
        buffer += data
        if held <= len(data) + _SMALL_EVENT_BYTES:  # Trying again at each piece of a large event would not be linear.
            for event in self._whole_events():
                yield "", event
        while buffer and (
            found := (self._to_quote if self._in_string else self._to_brace).match(buffer, self._position)
        ):
            self._position = end = found.end()
            mark = bytes(buffer[end : end + 1])
            if mark in (b"", b"\\"):
                break
            self._position += 1
            if mark == b'"':
                self._in_string = not self._in_string
                continue
            self._depth += 1 if mark == b"{" else -1
            if self._depth <= 0:
                payload = bytes(buffer[: end + 1]).lstrip(b"[, \t\r\n")
                del buffer[: end + 1]
                self._position = 0
                yield "", decode_leniently(payload, self)
        _check_size(len(buffer))
        if not data and buffer.strip() != b"]":
            raise Unavailable("the stream was cut before its end")


_read_prelude, _read_checksum = struct.Struct(">III").unpack_from, struct.Struct(">I").unpack_from


class AwsEventStream(Mender):
    def __init__(self) -> None:
        self._partial = bytearray()
        self._needed = 12

    def feed(self, data: bytes) -> Iterator[Event]:
        if not data and self._partial:
            raise Unavailable("the stream was cut inside a frame")
        self._partial += data
        if len(self._partial) < self._needed:
            return
        data, start, last_headers = bytes(self._partial), 0, None
        self._needed, available = 12, len(data)
        while available - start >= 12:
            size, header_size, checksum = _read_prelude(data, start)
            end = start + size
            # A whole frame's checksum covers its prelude too.
            if size < header_size + 16 or (end > available and crc32(data[start : start + 8]) != checksum):
                raise Unavailable("a stream frame is damaged")
            if end > available:
                _check_size(size)
                self._needed = size
                break
            if crc32(data[start : end - 4]) != _read_checksum(data, end - 4)[0]:
                raise Unavailable("a stream frame fails its checksum")
            payload_start = start + 12 + header_size
            if (raw_headers := data[start + 12 : payload_start]) != last_headers:
                headers, last_headers = _frame_headers(raw_headers), raw_headers
                name = headers.get(":event-type", "") if headers.get(":message-type", "event") == "event" else None
            payload = decode_leniently(data[payload_start : end - 4] or b"{}", self)
            if name is None:
                error = {"code": headers.get(":exception-type") or headers.get(":error-code")}
                details = payload if type(payload) is dict else {}
                yield "error", {"message": headers.get(":error-message")} | details | error
            else:
                yield name, payload
            start = end
        del self._partial[:start]


_HEADER_SIZES = (0, 0, 1, 2, 4, 8, None, None, 8, 16)
"""By type. None is a value that starts with its size."""


@lru_cache(maxsize=16)
def _frame_headers(raw: bytes) -> dict[str, str]:
    headers, position = {}, 0
    try:
        while position < len(raw):
            name_end = position + 1 + raw[position]
            name, size = raw[position + 1 : name_end], _HEADER_SIZES[raw[name_end]]
            position = name_end + 1
            if size is None:
                position += 2
                size = int.from_bytes(raw[position - 2 : position])
                headers[name.decode(errors="replace")] = raw[position : position + size].decode(errors="replace")
            position += size
    except IndexError:
        raise Unavailable("a stream frame has damaged headers") from None
    return headers


FRAMERS: dict[str, type[Framer]] = {
    "sse": Sse,
    "ndjson": Ndjson,
    "json-array": JsonArray,
    "aws-eventstream": AwsEventStream,
}
