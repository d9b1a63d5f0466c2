"""libcurl's multi handles. Each keeps its parsed trust store, so they outlive connections, and hold none themselves."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import pycurl

from llmvendor.executor.http.polling import watcher
from llmvendor.support.forking import never_finalize, on_fork

_MOST_IDLE = 64
_MOST_KEPT_CONNECTIONS = 256


class Driver:
    """A multi handle, and the poller that watches its sockets."""

    def __init__(self, make_poll: Callable[[], Any]) -> None:
        self.poll, self.multi, self._peers = make_poll(), pycurl.CurlMulti(), _idle[make_poll]
        self.multi.setopt(pycurl.M_SOCKETFUNCTION, watcher(self.poll))
        self.multi.setopt(pycurl.M_MAXCONNECTS, _MOST_KEPT_CONNECTIONS)

    def give_back(self) -> None:
        _busy.remove(self)
        if len(self._peers) < _MOST_IDLE:
            self._peers.append(self)


_idle: dict[object, list[Driver]] = defaultdict(list)
_busy: set[Driver] = set()
"""Else the collector, finding a forgotten stream, would close its driver after the stream had given it back."""


def borrow_driver(make_poll: Callable[[], Any]) -> Driver:
    try:
        driver = _idle[make_poll].pop()
    except IndexError:
        driver = Driver(make_poll)
    _busy.add(driver)
    return driver


def connection_pool() -> pycurl.CurlShare:
    """Where easy handles keep their connections, apart from whichever driver runs them."""
    share = pycurl.CurlShare()
    for kept in (pycurl.LOCK_DATA_CONNECT, pycurl.LOCK_DATA_SSL_SESSION, pycurl.LOCK_DATA_DNS):
        share.setopt(pycurl.SH_SHARE, kept)
    return share


def _abandon_inherited() -> None:
    if _idle:
        never_finalize(*_idle.values(), *_busy)
    _idle.clear()


on_fork(after_in_child=_abandon_inherited)
