"""Records real exchanges to a file with no key in it, and replays them."""

from __future__ import annotations

import os
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct, json
from msgspec.structs import replace

from llmvendor.connecting import connect
from llmvendor.errors import ConfigError, Unavailable
from llmvendor.executor.connection import Connection, Suppliers
from llmvendor.executor.http.curl import CurlTransport
from llmvendor.executor.http.transport import Address, Exchange
from llmvendor.executor.route.connection import RouteConnection
from llmvendor.executor.runtime import Runtime
from llmvendor.pipeline.loading import PlanSource, load_one
from llmvendor.plan.choosing import StrPath
from llmvendor.plan.http import Http
from llmvendor.plan.route import RoutePlan
from llmvendor.plan.types import Plan
from llmvendor.support.files import text_of, write_all
from llmvendor.support.scrubbing import Scrubber
from llmvendor.testing.canned import CannedExchange
from llmvendor.testing.difference import differences

_NO_REPLY = 0
_SHOWN = 8
_KEPT_HEADERS = re.compile(r"content-type|.*retry.*|.*request-?id|.*errortype")


class ReplayMiss(AssertionError):
    """Not an LLMError, so that the code under test does not handle it."""


class Recorded(Struct, omit_defaults=True):
    path: str
    request: Any
    status: int
    headers: dict[str, str]
    body: str
    base64: bool = False

    def reply(self) -> bytes:
        return b64decode(self.body) if self.base64 else self.body.encode()


class _File(Struct):
    format: Literal[1]
    exchanges: list[Recorded]


def _sent(address: Address, body: bytes) -> tuple[str, Any]:
    """The host is left out, so that a recording made through a proxy or on another port still matches."""
    path = re.sub(r"^\w+://[^/]*", "", address.url)
    scrubber = Scrubber(address.secrets)
    return scrubber.message(path), json.decode(scrubber.reply(body))


class _Tap:
    def __init__(self, inner: Exchange, address: Address, body: bytes, keep: Callable[[Recorded], None]) -> None:
        self._inner, self._address, self._body, self._keep = inner, address, body, keep
        self._chunks: list[bytes] = []
        self.finished = False
        self.status, self.headers, self.reached_vendor = inner.status, inner.headers, inner.reached_vendor

    async def read(self, patience: float | None) -> bytes:
        self._chunks.append(await self._inner.read(patience))
        self.finished = self._inner.finished
        return self._chunks[-1]

    def close(self) -> None:
        scrubber = Scrubber(self._address.secrets)
        if status := self._inner.status():
            headers = {
                name: scrubber.message(value)
                for name, value in self._inner.headers().items()
                if _KEPT_HEADERS.fullmatch(name)
            }
            scrub = scrubber.content if status < 300 else scrubber.message
            reply = scrub(b"".join(self._chunks).decode("latin-1")).encode("latin-1")
            is_text = reply.decode(errors="ignore").encode() == reply
            text = (reply if is_text else b64encode(reply)).decode()
            self._keep(Recorded(*_sent(self._address, self._body), status, headers, text, not is_text))
        else:
            self._keep(Recorded(*_sent(self._address, self._body), _NO_REPLY, {}, ""))
        self._inner.close()


class Recorder:
    """A real transport that keeps what passes through it."""

    def __init__(self, connect_timeout: float, exchanges: list[Recorded]) -> None:
        self._connect_timeout, self._exchanges = connect_timeout, exchanges
        self._transports: dict[Http, CurlTransport] = {}
        """The members of a route may each have their own certificates."""

    def send(self, address: Address, body: bytes, timeout: float, runtime: Runtime) -> Exchange:
        if (transport := self._transports.get(address.http)) is None:
            transport = self._transports[address.http] = CurlTransport(self._connect_timeout, address.http)
        return _Tap(transport.send(address, body, timeout, runtime), address, body, self._exchanges.append)

    def close(self) -> None:
        while self._transports:
            self._transports.popitem()[1].close()


class _Player:
    def __init__(self, path: str, unused: list[Recorded], recorded: tuple[Recorded, ...]) -> None:
        self._path, self._unused, self._recorded = path, unused, recorded

    def send(self, address: Address, body: bytes, timeout: float, runtime: Runtime) -> Exchange:
        sent = _sent(address, body)
        for index, recorded in enumerate(self._unused):
            if (recorded.path, recorded.request) == sent:
                del self._unused[index]
                if recorded.status == _NO_REPLY:
                    raise Unavailable("the connection failed: no reply came when this was recorded")
                return CannedExchange(recorded.status, recorded.headers, [recorded.reply()])
        raise ReplayMiss(
            f"{self._path} has no unused exchange for this request to {sent[0]}: record it again{self._nearest(*sent)}"
        )

    def _nearest(self, path: str, body: Any) -> str:
        if not self._recorded:
            return ". The recording is empty"
        found = min(
            (
                [*differences(each.path, path, "path"), *differences(each.request, body, "body")]
                for each in self._recorded
            ),
            key=len,
        )
        if not found:
            return ". It was recorded, and every such exchange has been used"
        more = [f"and {len(found) - _SHOWN} more"] if len(found) > _SHOWN else []
        return "\n  ".join([". It differs from the nearest in:", *found[:_SHOWN], *more])

    def close(self) -> None:
        """There is no socket."""


def _replay_key() -> str:
    return "key-of-a-replay"


def _for_replay(plan: Plan) -> Plan:
    limits = replace(plan.limits, concurrent=None, requests_per_minute=None, tokens_per_minute=None, cost_ceiling=None)
    url = re.sub("^http:", "https:", plan.http.url)  # Nothing is sent, so the stand-in key is safe anywhere.
    return replace(plan, limits=limits, http=replace(plan.http, url=url, secret_refs=(), tls=None))


class Cassette:
    """Replays the file. With `record`, makes real calls instead, and writes the file on a clean exit."""

    def __init__(self, path: StrPath, record: bool = False) -> None:
        self._path, self._record = os.fspath(path), record
        self._exchanges: list[Recorded] = []
        self._connections: list[Connection] = []
        try:
            if not record:
                with open(path, "rb") as file:
                    self._exchanges = json.decode(text_of(file.read()), type=_File).exchanges
        except (OSError, UnicodeError, msgspec.MsgspecError) as error:
            raise ConfigError(f"cannot replay {path} ({error}); record it first") from None
        self._recorded = tuple(self._exchanges)

    def connect(
        self,
        plan_or_path: PlanSource,
        name: str | None = None,
        model: str | None = None,
        *,
        variables: Mapping[str, str] | None = None,
        env: str | None = None,
        credentials: Suppliers | None = None,
    ) -> Connection:
        """A replay needs no key, and counts against no limit."""
        plan = load_one(plan_or_path, name, variables, None, env)
        if self._record:
            recorder = Recorder(plan.limits.connect_timeout, self._exchanges)
            connection = connect(plan, model=model, credentials=credentials, transport=recorder)
        else:
            player = _Player(self._path, self._exchanges, self._recorded)
            if isinstance(plan, RoutePlan):
                plan = replace(plan, connections=tuple(map(_for_replay, plan.connections)))
                credentials = {each.name: _replay_key for each in plan.connections}
            else:
                plan, credentials = _for_replay(plan), _replay_key
            connection = connect(plan, model=model, credentials=credentials, transport=player)
        if isinstance(connection, RouteConnection):
            connection.chance.seed(0)  # A replay must choose the members that the recording did.
        self._connections.append(connection)
        return connection

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        for connection in self._connections:
            connection.reset()
        if self._record and failure is None:
            os.makedirs(os.path.dirname(self._path) or ".", exist_ok=True)
            write_all({self._path: json.format(json.encode(_File(1, self._exchanges))) + b"\n"})
