"""The one seam for I/O."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Protocol

from llmvendor.errors import Unavailable
from llmvendor.plan.http import Http

if TYPE_CHECKING:
    from llmvendor.executor.runtime import Runtime


class StaleConnection(Unavailable):
    """A connection was given up as it was reused, which says nothing about the vendor's health."""

    resends = 1
    """How often a call sends again for this, outside its retries."""


class RefusedStream(StaleConnection):
    """A server that is retiring its connections may refuse a busy client's request several times."""

    resends = 10


class Address:
    """A URL and headers, which may hold the key."""

    __slots__ = ("headers", "http", "secrets", "url")

    def __init__(self, url: str, headers: list[tuple[str, str]], secrets: tuple[str | None, ...], http: Http) -> None:
        self.url, self.headers, self.secrets, self.http = url, headers, secrets, http

    def with_headers(self, extra: tuple[tuple[str, str], ...]) -> Address:
        """Each replaces a header of the same name."""
        names = {name.lower() for name, _ in extra}
        kept = [header for header in self.headers if header[0].lower() not in names]
        return Address(self.url, [*kept, *extra], self.secrets, self.http)


class Exchange(Protocol):
    """One request and its reply."""

    finished: bool
    """The reply has been read to its end."""

    async def read(self, patience: float | None) -> bytes:
        """The next bytes, or none at the end. With patience in seconds, returns as soon as there are any."""

    def status(self) -> int: ...

    def headers(self, wanted: tuple[str, ...] = ("",)) -> Mapping[str, str]:
        """Names are in lower case. Vendors send dozens, so those that start with nothing `wanted` may be left out."""

    def reached_vendor(self) -> bool: ...

    def close(self) -> None: ...


class Transport(Protocol):
    def send(self, address: Address, body: bytes, timeout: float, runtime: Runtime) -> Exchange: ...

    def close(self) -> None:
        """Closes idle connections, and the others as they finish."""
