"""Watches the sockets that libcurl names, behind the interface of select.poll()."""

import select
from collections.abc import Callable
from typing import Any

_IN, _OUT = 1, 4
_EVENTS = (0, _IN, _OUT, _IN | _OUT, 0)
"""The flags of poll() and epoll() for libcurl's none, in, out, both and remove."""


def watcher(poll: Any) -> Callable[[int, int, object, object], None]:
    """A socket callback for libcurl that keeps `poll` up to date."""
    watched: set[int] = set()

    def watch(wanted: int, socket: int, _multi: object, _data: object) -> None:
        if socket in watched:
            watched.remove(socket)
            poll.unregister(socket)
        if events := _EVENTS[wanted]:
            watched.add(socket)
            poll.register(socket, events)

    return watch


class PollOnSelect:
    """poll() for Windows. Elsewhere select() will not do, as it cannot take a descriptor above 1023."""

    def __init__(self) -> None:
        self._sockets: dict[int, int] = {}
        self.register, self.unregister = self._sockets.__setitem__, self._sockets.__delitem__

    def poll(self, milliseconds: float) -> list[tuple[int, int]]:
        sockets = list(self._sockets.items())
        reading, writing = ([socket for socket, wanted in sockets if wanted & flag] for flag in (_IN, _OUT))
        ready = select.select(reading, writing, writing, milliseconds / 1000) if reading or writing else ()
        return [(socket, 0) for group in ready for socket in group]


class EpollOnSelector:
    """epoll() for macOS and the BSDs. Linux uses the real one, as a selector adds much Python to each change."""

    def __init__(self) -> None:
        import selectors

        self._selector = selector = selectors.DefaultSelector()
        self.fileno, self.unregister = selector.fileno, selector.unregister

    def register(self, socket: int, events: int) -> None:
        self._selector.register(socket, _EVENTS.index(events))  # A selector's masks are the same as libcurl's.

    def poll(self, seconds: float, _most: int) -> list[tuple[int, int]]:
        return [(key.fd, events) for key, events in self._selector.select(seconds)]
