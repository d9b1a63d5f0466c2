"""An exchange whose reply is already known."""

from collections.abc import Iterable, Mapping


class CannedExchange:
    finished = False

    def __init__(self, status: int, headers: Mapping[str, str], chunks: Iterable[bytes]) -> None:
        self._status, self._headers, self._chunks = status, headers, filter(None, chunks)

    async def read(self, patience: float | None) -> bytes:
        chunk = next(self._chunks, b"")
        self.finished = not chunk
        return chunk

    def status(self) -> int:
        return self._status

    def headers(self, wanted: tuple[str, ...] = ("",)) -> Mapping[str, str]:
        return self._headers

    def reached_vendor(self) -> bool:
        return True

    def close(self) -> None:
        """There is no socket."""
