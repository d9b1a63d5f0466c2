"""libcurl's transfers on an asyncio loop."""

from __future__ import annotations

import asyncio
import select
from collections.abc import Mapping
from contextlib import suppress
from math import inf
from time import monotonic
from typing import Any

import pycurl

from llmvendor.executor.asyncio_runtime import running_loop
from llmvendor.executor.http.curl import BlockingExchange, CurlExchange, CurlTransport
from llmvendor.executor.http.drivers import borrow_driver, connection_pool
from llmvendor.executor.http.polling import EpollOnSelector, PollOnSelect
from llmvendor.executor.http.transport import Address, Exchange
from llmvendor.executor.runtime import Runtime
from llmvendor.support.forking import on_fork, part_from_parent

_MOST_IDLE = 256
_SOCKETS_A_TRANSFER = 4
_MOST_UNREAD_BYTES = 2 << 20
"""Past this, a transfer pauses until its reader has caught up. It is more than a reader ever waits for."""


class _SharedExchange(CurlExchange):
    def __init__(self, options: Mapping[int, Any], engine: Engine) -> None:
        super().__init__(options)
        self.engine = engine
        self._waiter: asyncio.Future[None] | None = None
        self._alarm: asyncio.TimerHandle | None = None
        self._alarm_at = inf
        self._unread, self.paused = 0, False
        self.curl.setopt(pycurl.WRITEFUNCTION, self._write)
        self.curl.setopt(pycurl.SHARE, engine.connections)

    def _write(self, chunk: bytes) -> int | None:
        if not self.chunks:
            self._unread = 0
            self.engine.arrived.append(self)
        elif self._unread > _MOST_UNREAD_BYTES:
            self.paused = True
            self.engine.arrived.append(self)
            return pycurl.WRITEFUNC_PAUSE
        self._unread += len(chunk)
        self.chunks.append(chunk)
        return None

    async def advance(self, until: float | None) -> None:
        loop = self.engine.loop
        if self.paused:
            self._unread, self.paused = 0, False
            self.engine.resume(self)
        # A stream puts its deadline off with every piece. An earlier alarm will do, as the reader then waits again.
        if until and until < self._alarm_at:
            self._cancel_alarm()
            self._alarm_at, self._alarm = until, loop.call_later(until - monotonic(), self._ring)
        self._waiter = loop.create_future()
        await self._waiter

    def wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    def _ring(self) -> None:
        self._cancel_alarm()
        self.wake()

    def _cancel_alarm(self) -> None:
        if self._alarm:
            self._alarm.cancel()
            self._alarm_at, self._alarm = inf, None

    def close(self) -> None:
        self._cancel_alarm()
        self._waiter = None
        if not self.inherited:
            self.engine.release(self)


class _ThreadedExchange(BlockingExchange):
    """For loops that cannot watch sockets, such as the default on Windows. Only the waiting is in a thread."""

    make_poll = PollOnSelect

    async def advance(self, until: float | None) -> None:
        def wait(milliseconds: float) -> list[tuple[int, int]]:
            with suppress(OSError):  # A cancelled call has closed the socket.
                return list(self._poll.poll(milliseconds))
            return []

        self._act(await asyncio.to_thread(wait, min(20, self._milliseconds(until))))


class Engine:
    """One loop's transfers. The loop watches one poller of ours, which is far cheaper than watching each socket."""

    make_poll: Any = staticmethod(getattr(select, "epoll", EpollOnSelector))

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop, self._driver = loop, borrow_driver(self.make_poll)
        self.connections: pycurl.CurlShare | None = connection_pool()
        self._multi, self._poll = self._driver.multi, self._driver.poll
        try:
            loop.add_reader(self._poll.fileno(), self._drive)
        except BaseException:
            self._driver.give_back()
            raise
        self._active: dict[pycurl.Curl, _SharedExchange] = {}
        self._idle: list[_SharedExchange] = []
        self._timer: asyncio.TimerHandle | None = None
        self._due = inf
        self._retired = self._inherited = False
        self.arrived: list[_SharedExchange] = []
        _open_engines[self] = True

    def send(self, options: Mapping[int, Any], address: Address, body: bytes, timeout: float) -> Exchange:
        exchange = self._idle.pop() if self._idle else _SharedExchange(options, self)
        exchange.prepare(address, body, timeout)
        self._active[exchange.curl] = exchange
        self._multi.add_handle(exchange.curl)
        if len(self._active) == 1:
            # Only the loop may end a transfer. If one could end here, a task that calls in a loop might never yield.
            running = self._multi.socket_action(pycurl.SOCKET_TIMEOUT, 0)[1]
            self._schedule(self._multi.timeout() if running else 0)
        elif self._due > 0:  # Several are cheaper to start together, on the loop's next turn.
            self._schedule(0)
        return exchange

    def resume(self, exchange: _SharedExchange) -> None:
        try:
            exchange.curl.pause(pycurl.PAUSE_CONT)
        except pycurl.error as error:
            exchange.end(*error.args)
            self.arrived.append(exchange)
        self._schedule(0)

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
        if self._inherited:
            return
        multi, arrived = self._multi, self.arrived
        # Every ready socket must be read in this turn, or its stream's alarm could find it idle.
        for socket, _ in self._poll.poll(0, _SOCKETS_A_TRANSFER * (len(self._active) + 1)):
            multi.socket_action(socket, 0)
        _, succeeded, failed = multi.info_read()
        for curl in succeeded:
            arrived.append(exchange := self._active[curl])
            exchange.end()
        for curl, code, message in failed:
            arrived.append(exchange := self._active[curl])
            exchange.end(code, message)
        for exchange in arrived:
            exchange.wake()
        arrived.clear()
        self._schedule(multi.timeout())

    def release(self, exchange: _SharedExchange) -> None:
        if self._active.pop(exchange.curl, None):
            self._multi.remove_handle(exchange.curl)
        exchange.empty()
        if len(self._idle) < _MOST_IDLE and not exchange.paused and not self._retired:
            self._idle.append(exchange)
        else:
            exchange.curl.close()
        if self._retired:
            self._close_if_idle()

    def abandon(self) -> None:
        """In a forked child, whose copy of the loop may yet run: it must drive none of the parent's transfers."""
        if self._timer:
            self._timer.cancel()
        self._inherited = True
        if not self.loop.is_closed():
            part_from_parent(self.loop)
            for exchange in self._active.values():
                exchange.wake()

    def retire(self) -> None:
        """May be called from any thread."""
        self._retired = True
        if self.loop.is_running() and asyncio._get_running_loop() is not self.loop:
            self.loop.call_soon_threadsafe(self._close_if_idle)
        else:
            self._close_if_idle()

    def _close_if_idle(self) -> None:
        if self._multi.closed or (self._active and not self.loop.is_closed()):  # At exit, the handles may go first.
            return
        if not _open_engines.pop(self, False):
            return
        while self._active:  # These can never go on, and the driver would keep them and their tasks alive.
            self._multi.remove_handle(self._active.popitem()[0])
        if self._timer:
            self._timer.cancel()
        self.loop.remove_reader(self._poll.fileno())
        while self._idle:
            self._idle.pop().curl.close()
        self.connections = None  # The sockets close with the last handle that shares them.
        self._driver.give_back()


_open_engines: dict[Engine, bool] = {}
"""A loop does not tell when it closes, so each new engine looks for those that were left behind."""
on_fork(after_in_child=_open_engines.clear)


def send_on_loop(transport: CurlTransport, address: Address, body: bytes, timeout: float, runtime: Runtime) -> Exchange:
    loop = running_loop()
    if (engine := transport.engines.get(loop)) is None:
        for other in [other for other in list(_open_engines) if other.loop.is_closed()]:
            other.retire()
        for closed in [each for each in list(transport.engines) if each.is_closed()]:
            transport.engines.pop(closed, None)
        try:
            engine = transport.engines[loop] = Engine(loop)
        except (NotImplementedError, AttributeError):
            return transport.send_alone(_ThreadedExchange, address, body, timeout, runtime)
    return engine.send(transport.options, address, body, timeout)
