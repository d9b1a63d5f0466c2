"""The asyncio side of the runtime and the transport."""

from __future__ import annotations

import asyncio
import selectors
from collections.abc import Callable
from contextlib import suppress
from math import inf
from time import monotonic
from typing import Any

import pycurl

from llmvendor.executor.runtime import Runtime, Signal, T
from llmvendor.executor.transport import Address, BlockingExchange, CurlExchange, CurlTransport, Exchange, SelectPoll

_MOST_IDLE = 256


def _wake(waiter: asyncio.Future[None]) -> None:
    if not waiter.done():
        waiter.set_result(None)


class _LoopSignal:
    def __init__(self) -> None:
        self._loop, self._event = asyncio.get_running_loop(), asyncio.Event()

    def set(self) -> None:
        with suppress(RuntimeError):  # The loop has closed, so nobody waits.
            self._loop.call_soon_threadsafe(self._event.set)

    async def wait(self, timeout: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self._event.wait()
        self._event.clear()


class _SharedExchange(CurlExchange):
    engine: Engine
    waiter: asyncio.Future[None] | None = None

    async def advance(self, until: float | None) -> None:
        loop = self.engine.loop
        self.waiter = waiter = loop.create_future()
        timer = loop.call_later(until - monotonic(), _wake, waiter) if until else None
        try:
            await waiter
        finally:
            if timer:
                timer.cancel()

    def close(self) -> None:
        self.engine.release(self)


class _ThreadedExchange(BlockingExchange):
    """For loops that cannot watch sockets, such as the default on Windows. Only the waiting is in a thread."""

    make_poll = SelectPoll

    async def advance(self, until: float | None) -> None:
        def wait(milliseconds: float) -> list[tuple[int, int]]:
            with suppress(OSError):  # A cancelled call has closed the socket.
                return list(self._poll.poll(milliseconds))
            return []

        self._act(await asyncio.to_thread(wait, min(20, self._milliseconds(until))))


class Engine:
    """One loop's transfers. The loop watches a selector of ours, which is far cheaper than watching each socket."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self._selector = selector = selectors.DefaultSelector()
        loop.add_reader(selector.fileno(), self._drive)
        self._multi = pycurl.CurlMulti()
        self._active: dict[pycurl.Curl, _SharedExchange] = {}
        self._idle: list[_SharedExchange] = []
        self._timer: asyncio.TimerHandle | None = None
        self._due = inf
        self._retired = False
        self._arrived: list[_SharedExchange] = []

        def watch(wanted: int, socket: int, *_: Any) -> None:
            if socket in watched:
                watched.remove(socket)
                selector.unregister(socket)
            if pycurl.POLL_IN <= wanted <= pycurl.POLL_INOUT:  # These equal the selectors' own masks.
                watched.add(socket)
                selector.register(socket, wanted)

        watched: set[int] = set()
        self._multi.setopt(pycurl.M_SOCKETFUNCTION, watch)
        self._multi.setopt(pycurl.M_MAXCONNECTS, _MOST_IDLE)

    def send(self, connect_timeout: float, address: Address, body: bytes, timeout: float) -> Exchange:
        if self._idle:
            exchange = self._idle.pop()
        else:
            exchange = _SharedExchange(connect_timeout)
            exchange.engine = self
            arrived, chunks = self._arrived, exchange.chunks

            def write(chunk: bytes) -> None:
                if not chunks:
                    arrived.append(exchange)
                chunks.append(chunk)

            exchange.curl.setopt(pycurl.WRITEFUNCTION, write)
        exchange.prepare(address, body, timeout)
        self._active[exchange.curl] = exchange
        self._multi.add_handle(exchange.curl)
        if self._due > 0:
            self._schedule(0)
        return exchange

    def _schedule(self, milliseconds: int) -> None:
        due = monotonic() + milliseconds / 1000 if milliseconds else 0
        if milliseconds >= 0 and due < self._due:
            if self._timer:
                self._timer.cancel()
            self._due, self._timer = due, self.loop.call_later(milliseconds / 1000, self._on_timer)

    def _on_timer(self) -> None:
        self._due, self._timer = inf, None
        self._multi.socket_action(pycurl.SOCKET_TIMEOUT, 0)
        self._drive()

    def _drive(self) -> None:
        multi, arrived = self._multi, self._arrived
        for key, _ in self._selector.select(0):
            multi.socket_action(key.fd, 0)
        _, succeeded, failed = multi.info_read()
        for curl in succeeded:
            arrived.append(exchange := self._active[curl])
            exchange.end()
        for curl, code, message in failed:
            arrived.append(exchange := self._active[curl])
            exchange.end(code, message)
        for exchange in arrived:
            if exchange.waiter:
                _wake(exchange.waiter)
        arrived.clear()
        self._schedule(multi.timeout())

    def release(self, exchange: _SharedExchange) -> None:
        self._multi.remove_handle(exchange.curl)
        del self._active[exchange.curl]
        exchange.chunks.clear()
        exchange.waiter = None
        if len(self._idle) < _MOST_IDLE:
            self._idle.append(exchange)
        else:
            exchange.curl.close()
        if self._retired:
            self._close_if_idle()

    def retire(self) -> None:
        """May be called from any thread."""
        self._retired = True
        if self.loop.is_running() and asyncio._get_running_loop() is not self.loop:
            self.loop.call_soon_threadsafe(self._close_if_idle)
        else:
            self._close_if_idle()

    def _close_if_idle(self) -> None:
        if self._active or self._selector.get_map() is None:
            return
        if self._timer:
            self._timer.cancel()
        self.loop.remove_reader(self._selector.fileno())
        while self._idle:
            self._idle.pop().curl.close()
        self._multi.close()
        self._selector.close()


class AsyncioRuntime(Runtime):
    def send(self, transport: CurlTransport, address: Address, body: bytes, timeout: float) -> Exchange:
        loop = asyncio.get_running_loop()
        if (engine := transport.engines.get(loop)) is None:
            for other in list(transport.engines.values()):
                if other.loop.is_closed() and transport.engines.pop(other.loop, None) is not None:
                    other.retire()
            try:
                engine = transport.engines[loop] = Engine(loop)
            except (NotImplementedError, AttributeError):
                return transport.send_alone(_ThreadedExchange, address, body, timeout)
        return engine.send(transport.connect_timeout, address, body, timeout)

    def signal(self) -> Signal:
        return _LoopSignal()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def offload(self, work: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.to_thread(work, *arguments)

    def detach(self, work: Callable[[], object]) -> None:
        try:
            asyncio.get_running_loop().run_in_executor(None, work)
        except RuntimeError:  # The loop has stopped, so there is nothing to hold up.
            work()


ASYNCIO = AsyncioRuntime()
