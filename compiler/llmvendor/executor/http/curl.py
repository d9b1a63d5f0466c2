"""The transport on libcurl, and its blocking transfers."""

from __future__ import annotations

import re
import select
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from time import monotonic
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

import pycurl

from llmvendor.errors import NotConfigured, StreamCancelled, Unavailable
from llmvendor.executor.http.drivers import borrow_driver, connection_pool
from llmvendor.executor.http.polling import PollOnSelect
from llmvendor.executor.http.sends import Sends
from llmvendor.executor.http.transport import Address, Exchange
from llmvendor.executor.runtime import Runtime
from llmvendor.plan.http import Http
from llmvendor.plan.urls import STAND_IN, is_loopback
from llmvendor.support.forking import fork_safe_lock, keep_from_children, never_finalize, on_fork

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

    from llmvendor.executor.http.curl_asyncio import Engine

MAX_REPLY_BYTES = 256 << 20
_BATCH_BYTES = 1 << 20
_BATCH_CHUNKS = 256
_SMALL_BUFFER, _LARGE_BUFFER = 16 << 10, 64 << 10
"""Each handle keeps its upload buffer, and a request that does not fit takes several writes."""
_SMALL_BODY = 14 << 10
_MOST_IDLE = 64
_TIMER = ((pycurl.SOCKET_TIMEOUT, 0),)
_TRUST = "if its issuer is to be trusted, name that authority's PEM file in cabundle on <llm>, or in SSL_CERT_FILE"
_REMEDIES = {
    pycurl.E_PEER_FAILED_VERIFICATION: f"check the host's name and the certificate's dates; {_TRUST}",
    pycurl.E_SSL_CACERT_BADFILE: "cabundle on <llm>, or else SSL_CERT_FILE, must name a file of PEM certificates",
    pycurl.E_SSL_CERTPROBLEM: "clientcert and clientkey on <llm> must be a pair of PEM files, with no passphrase",
    pycurl.E_URL_MALFORMAT: "check the endpoint",
}
_REMEDIES[pycurl.E_BAD_FUNCTION_ARGUMENT] = _REMEDIES[pycurl.E_SSL_CERTPROBLEM]  # A key that cannot be loaded.

_turn_in_libcurl = fork_safe_lock()
"""pycurl gives up the GIL around each callback. Threads that take turns do not pass it back and forth a dozen times a
call, which would double their CPU. Nothing else depends on it, so a thread that is kept waiting goes without."""
_TURN_SECONDS = 0.005


def _on_socket(socket: int, _purpose: int) -> int:
    keep_from_children(socket)
    return 0


class CurlExchange:
    """An easy handle, used for one exchange after another."""

    inherited = False
    """It belongs to the process that this one was forked from."""

    def __init__(self, options: Mapping[int, Any]) -> None:
        self.finished = False
        self.ended = False
        """libcurl is done, though bytes may wait to be read."""
        self.failure: Unavailable | None = None
        self._address: Address | None = None
        self._timeout_ms = 0
        self._body_is_large: bool | None = None
        self._secure = self._listening = False
        self._received = 0
        self.chunks: list[bytes] = []
        self._header_lines: list[bytes] = []
        self._sends = Sends()
        self.curl = curl = pycurl.Curl()
        curl.setopt(pycurl.WRITEFUNCTION, self.chunks.append)
        curl.setopt(pycurl.HEADERFUNCTION, self._header_lines.append)
        curl.setopt(pycurl.PREREQFUNCTION, self._sends.before_sending)
        curl.setopt(pycurl.DEBUGFUNCTION, self._sends.read_log)
        for option, value in options.items():
            curl.setopt(option, value)
        _exchanges.add(self)

    def prepare(self, address: Address, body: bytes, timeout: float) -> None:
        curl = self.curl
        if address is not self._address:
            self._aim(address)
        self.finished = self.ended = False
        self.failure = None
        self._received = 0
        self._sends.reset()
        if self._secure and not self._listening:
            self._listen(True)
        self._header_lines.clear()
        curl.setopt(pycurl.POSTFIELDS, body)
        if (milliseconds := int(timeout * 1000) + 1) != self._timeout_ms:
            self._timeout_ms = milliseconds
            curl.setopt(pycurl.TIMEOUT_MS, milliseconds)
        if (large := len(body) > _SMALL_BODY) is not self._body_is_large:
            self._body_is_large = large
            curl.setopt(pycurl.UPLOAD_BUFFERSIZE, _LARGE_BUFFER if large else _SMALL_BUFFER)

    def _aim(self, address: Address) -> None:
        curl = self.curl
        if self._address is None or address.url != self._address.url:
            if STAND_IN in address.url.split("/")[2].split("."):  # Anyone may own that name, and would get the key.
                raise NotConfigured(f"the endpoint's host still has {STAND_IN} in it: write your own name there")
            curl.setopt(pycurl.URL, address.url.encode())
            curl.setopt(pycurl.PROXY, "" if is_loopback(address.url) else None)
            self._secure = address.url.startswith("https:")
        lines = [(f"{name}: {value}" if value else f"{name};").encode() for name, value in address.headers]
        curl.setopt(pycurl.HTTPHEADER, [*lines, b"Expect:"])
        self._address = address

    def _listen(self, listening: bool) -> None:
        self._listening = listening
        self.curl.setopt(pycurl.VERBOSE, listening)

    def empty(self) -> None:
        """An idle handle must not hold on to a large request or reply."""
        self.chunks.clear()
        if self._body_is_large:
            self.curl.setopt(pycurl.POSTFIELDS, b"")

    def end(self, code: int = 0, message: str = "") -> None:
        self.ended = True
        if code == pycurl.E_FILESIZE_EXCEEDED:
            self.failure = _too_large()
        elif code == pycurl.E_OPERATION_TIMEDOUT:
            self.failure = Unavailable(f"the call timed out: {message}")
        elif code and self._sends.failure:
            self.failure = self._sends.failure
        elif code:
            self.failure = self._broken(code, message)

    def _broken(self, code: int, message: str) -> Unavailable:
        message = f"the connection failed: {message}"
        if code in _REMEDIES:
            return Unavailable(f"{message}; {_REMEDIES[code]}", retryable=False)
        if not self._sends.certificate_asked or self.status():
            return Unavailable(message)
        # TLS 1.3 turns a client away only after it has written its request, and a reset may overtake the alert.
        if turned_away := re.search("alert.*(?:certificate|unknown ca)", message):
            self._sends.reached = False
        return Unavailable(f"{message}; the server asked for a certificate: check clientcert on <llm>", not turned_away)

    async def read(self, patience: float | None) -> bytes:
        chunks = self.chunks
        give_up = None if patience is None else monotonic() + patience
        while not self.ended and not (chunks and (give_up or self._has_batch())):
            if give_up and monotonic() >= give_up:
                raise Unavailable(f"the stream timed out: it was idle for {patience:g} s")
            await self.advance(give_up)
        if not chunks and self.failure:
            raise self.failure
        if self._listening and not self.ended:  # A reply has begun, and each of its pieces would be logged.
            self._listen(False)
        batch = _BATCH_CHUNKS + len(chunks) // 8  # A fixed size would shift a long backlog too many times.
        data = b"".join(chunks[:batch])
        del chunks[:batch]
        self.finished = self.ended and not self.failure and not chunks
        self._received += len(data)
        if self._received > MAX_REPLY_BYTES:
            raise _too_large()
        return data

    def _has_batch(self) -> bool:
        return len(self.chunks) > _BATCH_CHUNKS or sum(map(len, self.chunks)) > _BATCH_BYTES

    async def advance(self, until: float | None) -> None:
        """Waits until libcurl may have made progress."""
        raise NotImplementedError

    def status(self) -> int:
        status: int = self.curl.getinfo(pycurl.RESPONSE_CODE)
        return status

    def headers(self, wanted: tuple[str, ...] = ("",)) -> dict[str, str]:
        # A proxy's reply, or an interim one, may have come first.
        last = b"".join(self._header_lines).decode("latin-1").rpartition("\nHTTP/")[2]
        headers = {}
        for line in last.split("\n")[1:]:
            if line.lower().startswith(wanted) and ":" in line:
                name, _, value = line.partition(":")
                headers[name.lower()] = value.strip()
        return headers

    def reached_vendor(self) -> bool:
        return self._sends.reached


def _too_large() -> Unavailable:
    return Unavailable(f"the reply is larger than the limit of {MAX_REPLY_BYTES >> 20} MiB", retryable=False)


class BlockingExchange(CurlExchange):
    """Keeps its own connection, and borrows a driver for each transfer: Curl.perform() would hold back Ctrl-C."""

    make_poll: Any = staticmethod(getattr(select, "poll", PollOnSelect))
    pool: CurlTransport | None = None

    def __init__(self, options: Mapping[int, Any]) -> None:
        super().__init__(options)
        self.curl.setopt(pycurl.SHARE, connection_pool())

    def start(self, pool: CurlTransport, runtime: Runtime) -> None:
        self._runtime, self._driver = runtime, borrow_driver(self.make_poll)
        self.pool, self._multi, self._poll = pool, self._driver.multi, self._driver.poll
        self._multi.add_handle(self.curl)
        self._act(_TIMER)

    def _act(self, ready: Sequence[tuple[int, int]]) -> None:
        try:
            _turn_in_libcurl.acquire(True, _TURN_SECONDS)
            for socket, _ in ready or _TIMER:
                if not self._multi.socket_action(socket, 0)[1]:
                    if failed := self._multi.info_read()[2]:
                        self.end(*failed[0][1:])
                    else:
                        self.end()
                    return
        finally:
            try:  # noqa: SIM105 - suppress() would cost each stream event a microsecond.
                _turn_in_libcurl.release()
            except RuntimeError:  # This thread went without it.
                pass

    def _milliseconds(self, until: float | None) -> float:
        due: float = self._multi.timeout()
        due = due if 0 <= due < 200 else 200
        return max(0.0, min(due, (until - monotonic()) * 1000)) if until else due

    async def advance(self, until: float | None) -> None:
        if self._runtime.stopped:
            raise StreamCancelled
        self._act(self._poll.poll(self._milliseconds(until)))

    def close(self) -> None:
        pool, self.pool = self.pool, None
        if not pool or self.inherited or self._multi.closed:  # At exit, the handles may go first.
            return
        self._multi.remove_handle(self.curl)
        self.empty()
        self._driver.give_back()
        if self.finished and not pool.closed and len(idle := pool.idle[type(self)]) < _MOST_IDLE:
            idle.append(self)
        else:
            self.curl.close()

    __del__ = close


@cache
def _send_on_loop() -> Callable[[CurlTransport, Address, bytes, float, Runtime], Exchange]:
    """A program that only blocks need not import asyncio."""
    from llmvendor.executor.http.curl_asyncio import send_on_loop

    return send_on_loop


class CurlTransport:
    def __init__(self, connect_timeout: float, http: Http) -> None:
        self.closed = False
        self.idle: dict[type, list[BlockingExchange]] = defaultdict(list)
        self.engines: dict[AbstractEventLoop, Engine] = {}
        self.options: dict[int, Any] = {
            pycurl.SOCKOPTFUNCTION: _on_socket,
            pycurl.NOSIGNAL: 1,
            pycurl.PATH_AS_IS: 1,
            pycurl.TCP_KEEPALIVE: 1,
            pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
            pycurl.ACCEPT_ENCODING: "gzip",
            pycurl.USERAGENT: "llmvendor",
            pycurl.MAXFILESIZE_LARGE: MAX_REPLY_BYTES,
            pycurl.CONNECTTIMEOUT_MS: max(1, int(connect_timeout * 1000)),
        }
        # Plain HTTP to another machine may still go through an https:// proxy.
        if any(url.startswith("https:") or not is_loopback(url) for url in (http.url, http.stream_url or http.url)):
            from llmvendor.executor.http.tls import tls_options

            self.options |= tls_options(http)
        _transports.add(self)

    def send(self, address: Address, body: bytes, timeout: float, runtime: Runtime) -> Exchange:
        if runtime.blocks:
            return self.send_alone(BlockingExchange, address, body, timeout, runtime)
        return _send_on_loop()(self, address, body, timeout, runtime)

    def send_alone(
        self, kind: type[BlockingExchange], address: Address, body: bytes, timeout: float, runtime: Runtime
    ) -> Exchange:
        try:
            exchange = self.idle[kind].pop()
        except IndexError:
            exchange = kind(self.options)
        exchange.prepare(address, body, timeout)
        exchange.start(self, runtime)
        return exchange

    def close(self) -> None:
        self.closed = True
        for idle in list(self.idle.values()):
            idle.clear()  # Freeing a handle closes its socket, and cannot race a thread that has just taken it.
        while self.engines:
            self.engines.popitem()[1].retire()

    __del__ = close


_transports: WeakSet[CurlTransport] = WeakSet()
_exchanges: WeakSet[CurlExchange] = WeakSet()


def _abandon_inherited() -> None:
    """A forked child must neither use nor close its parent's connections: closing one would end its TLS session."""
    engines = [engine for transport in _transports for engine in transport.engines.values()]
    if engines or _exchanges:
        never_finalize(*engines, *_exchanges)
    for exchange in _exchanges:
        exchange.inherited = exchange.ended = True
        exchange.failure = Unavailable("this call belongs to the process that this one was forked from", False)
    for engine in engines:
        engine.abandon()
    for transport in _transports:
        transport.idle, transport.engines = defaultdict(list), {}


on_fork(after_in_child=_abandon_inherited)
