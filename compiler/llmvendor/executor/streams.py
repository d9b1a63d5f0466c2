"""The streams that callers iterate."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from itertools import chain
from threading import Lock
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self

from llmvendor.errors import InvalidRequest, LLMError
from llmvendor.executor.reply.fold import Piece, is_text
from llmvendor.executor.runtime import Runtime, run_blocking
from llmvendor.messages.answer import Answer
from llmvendor.messages.parts import Text
from llmvendor.messages.response import Response, StreamEvent

if TYPE_CHECKING:
    from asyncio import Task


class PieceSource(Protocol):
    """A call in progress, as a stream reads it."""

    response: Response | None
    error: LLMError | None

    async def pull(self) -> list[Piece]:
        """The next pieces of the answer. Once `response` is set, these were the last."""

    def cancel(self) -> None:
        """Closes the socket and gives back the slot, unless the call is over."""


class _Stream:
    """The request is sent when the stream is first read. Outside `with`, leaving a loop over it closes it."""

    _in_with = False

    def __init__(self, call: PieceSource) -> None:
        self._call = call
        self._pending: Iterator[Piece] = iter(())

    def close(self) -> None:
        """Closes the socket, if the answer has not ended."""
        self._cancel()
        self._pending = iter(())

    def _cancel(self) -> None:
        """Another thread or task may be waiting for the next piece."""
        raise NotImplementedError

    @contextmanager
    def _iteration(self) -> Iterator[None]:
        try:
            yield
        finally:
            if not self._in_with:
                self._cancel()

    def __del__(self) -> None:
        self._call.cancel()


class Stream(_Stream, Generic[Answer]):
    def __init__(self, call: PieceSource, runtime: Runtime) -> None:
        super().__init__(call)
        self._runtime, self._reading = runtime, Lock()

    def __enter__(self) -> Self:
        self._in_with = True
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _cancel(self) -> None:
        """A socket must not be closed under the thread that reads it, so that thread then does the cancelling."""
        self._runtime.stopped = True
        if self._reading.acquire(blocking=False):
            try:
                self._call.cancel()
            finally:
                self._reading.release()

    def _pull(self) -> list[Piece]:
        with self._reading:
            pieces = run_blocking(self._call.pull())
        if self._runtime.stopped:
            self._cancel()
        return pieces

    def _batches(self) -> Iterator[Iterator[Piece]]:
        with self._iteration():
            yield self._pending
            while self._call.response is None:
                self._pending = iter(self._pull())
                yield self._pending

    def __iter__(self) -> Iterator[str]:
        """The answer's text, piece by piece."""
        yield from filter(is_text, chain.from_iterable(self._batches()))

    def events(self) -> Iterator[StreamEvent]:
        """Text and reasoning as they arrive, then the tool calls once they are validated."""
        for batch in self._batches():
            for piece in batch:
                yield Text(piece) if isinstance(piece, str) else piece
        yield from self.response.tool_calls

    @property
    def response(self) -> Response[Answer]:
        """Reads what is left of the stream first."""
        while self._call.response is None:
            self._pull()
        return self._call.response


class AsyncStream(_Stream, Generic[Answer]):
    _reader: "Task[Any] | None" = None
    """The task that waits for the next piece."""

    async def __aenter__(self) -> Self:
        self._in_with = True
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def _cancel(self) -> None:
        import asyncio

        if (reader := self._reader) and (loop := reader.get_loop()).is_running():
            if loop is not asyncio._get_running_loop():
                loop.call_soon_threadsafe(self._cancel)
                return
            if reader is not asyncio.current_task():
                self._reader = None  # This tells the reader that the cancellation is ours.
                reader.cancel()
        self._call.cancel()

    async def _more(self) -> bool:
        import asyncio

        if self._call.response is not None:
            return False
        reader = self._reader = asyncio.current_task(loop) if (loop := asyncio._get_running_loop()) else None
        try:
            self._pending = iter(await self._call.pull())
        except asyncio.CancelledError:
            if reader and self._reader is None and not reader.uncancel() and self._call.error:
                raise self._call.error from None
            raise
        finally:
            self._reader = None
        return True

    async def __aiter__(self) -> AsyncIterator[str]:
        """The answer's text, piece by piece."""
        with self._iteration():
            while True:
                for piece in self._pending:
                    if type(piece) is str:
                        yield piece
                if not await self._more():
                    return

    async def events(self) -> AsyncIterator[StreamEvent]:
        """Text and reasoning as they arrive, then the tool calls once they are validated."""
        with self._iteration():
            while True:
                for piece in self._pending:
                    yield Text(piece) if isinstance(piece, str) else piece
                if not await self._more():
                    break
        for call in self.response.tool_calls:
            yield call

    async def finish(self) -> Response[Answer]:
        """Reads what is left of the stream."""
        while await self._more():
            pass
        return self.response

    @property
    def response(self) -> Response[Answer]:
        if self._call.response is None:
            raise self._call.error or InvalidRequest("the stream has not ended: read it, or await stream.finish()")
        return self._call.response
