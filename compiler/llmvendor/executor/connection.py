"""The connection that programs hold."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NoReturn, Protocol, Self, cast

from msgspec import json

from llmvendor.errors import ConfigError, InvalidOutput, InvalidRequest, LLMError, StreamCancelled
from llmvendor.executor.call import Call
from llmvendor.executor.http.credentials import build_address
from llmvendor.executor.http.transport import Transport
from llmvendor.executor.options import Options
from llmvendor.executor.reply.stops import CUT_OFF
from llmvendor.executor.runtime import BLOCKING, Runtime, run_blocking
from llmvendor.executor.session import Binding, Session, not_connected
from llmvendor.executor.streams import AsyncStream, PieceSource, Stream
from llmvendor.executor.telemetry import warn
from llmvendor.messages.answer import Answer
from llmvendor.messages.request import Request
from llmvendor.messages.response import MemberStatus, Preview, Response, Stats, StopReason
from llmvendor.plan.route import RoutePlan
from llmvendor.plan.template import holes_in
from llmvendor.plan.types import Plan
from llmvendor.support.scrubbing import MASK

_SHORTFALLS = {
    StopReason.MAX_TOKENS: CUT_OFF,
    StopReason.REFUSAL: "the model refused",
    StopReason.TOOL_USE: "the model made a tool call",
    StopReason.PAUSED: "the vendor paused the turn; run_tools continues it",
}


Suppliers = Callable[[], str] | Mapping[str, Callable[[], str]]
"""Gives a token before each request. A route takes one for each member that needs it."""


class LLM(Protocol):
    """What code that only asks for answers should depend on."""

    def complete(self, request: Request[Answer] | str) -> Response[Answer]: ...

    def stream(self, request: Request[Answer] | str) -> Stream[Answer]: ...

    async def acomplete(self, request: Request[Answer] | str) -> Response[Answer]: ...

    def astream(self, request: Request[Answer] | str) -> AsyncStream[Answer]: ...


@cache
def _asyncio() -> Runtime:
    from llmvendor.executor.asyncio_runtime import ASYNCIO

    return ASYNCIO


class Connection:
    """Runs one plan. Safe to share between threads and tasks."""

    _is_view = False

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        if cls is Connection and isinstance(arguments[0] if arguments else options.get("plan"), RoutePlan):
            from llmvendor.executor.route.connection import RouteConnection

            return cast(Self, object.__new__(RouteConnection))
        return object.__new__(cls)

    def __init__(
        self,
        plan: Plan,
        *,
        credentials: Suppliers | None = None,
        store: str | None = None,
        transport: Transport | None = None,
    ) -> None:
        if not isinstance(plan, Plan):
            raise ConfigError(f"a Connection takes a Plan, not {type(plan).__name__}; connect() takes a path too")
        if isinstance(credentials, Mapping):
            raise ConfigError(f"{plan.name!r} is not a route, so credentials= is one function")
        self._session = Session(plan, credentials, store, transport)
        self._binding = self._session.program.default()
        self._options = Options.of(plan.limits)

    @property
    def plan(self) -> Plan:
        return self._session.plan

    @property
    def model(self) -> str | None:
        return self._binding.model if self._binding else None

    @property
    def has_resolved_secret(self) -> bool:
        return self._session.credentials.resolved or self._session.signer is not None

    @property
    def connected(self) -> bool:
        return self._session.transport is not None

    @property
    def last_error(self) -> LLMError | None:
        """The most recent failure since connect()."""
        return self._session.last_error

    def _noted(self, error: LLMError) -> LLMError:
        self._session.last_error = error
        return error

    def _bind(self, model: str) -> Binding:
        try:
            return self._session.program.bind(model)
        except LLMError as error:
            self._noted(error)
            raise

    def select_model(self, model: str) -> None:
        self._binding = self._bind(model)

    def with_model(self, model: str) -> Self:
        """A view with another model, on the same sockets, limits and stats."""
        return self._view(_binding=self._bind(model))

    def with_options(
        self, *, timeout: float | None = None, retries: int | None = None, headers: Mapping[str, str] | None = None
    ) -> Self:
        """A view whose calls have another timeout, number of retries or further headers."""
        return self._view(_options=self._options.changed(timeout, retries, headers, self._keyed_headers()))

    def _view(self, **changes: object) -> Self:
        view = object.__new__(type(self))
        vars(view).update(vars(self), **changes, _is_view=True)
        return view

    def _keyed_headers(self) -> set[str]:
        return {name.lower() for name, value in self.plan.http.headers if set(holes_in(value)) - {"model"}}

    def _bound(self) -> Binding:
        if self._binding is None:
            advice = "list one in <models>, or select one with --model or model="
            raise InvalidRequest(f"connection {self.plan.name!r} has no default model: {advice}")
        return self._binding

    def preview(self, request: Request | str, *, stream: bool = False) -> Preview:
        """What a call would send, with secrets masked. It needs no key, and sends nothing."""
        plan, binding, credentials = self.plan, self._bound(), self._session.credentials
        stream = stream and plan.stream is not None
        encoded = binding.encoder.encode(request, stream)
        body = encoded.fill(encoded.values | {"apikey": json.encode(MASK)})
        key = MASK if plan.http.key_ref or credentials.supplier else None
        secrets = {name: MASK for name, _ in plan.http.secret_refs}
        address = build_address(plan, binding.model, stream, key, secrets).with_headers(self._options.headers)
        headers = {name: credentials.scrub(value) for name, value in address.headers}
        return Preview(address.url, headers, json.decode(body))

    def masked(self, text: str) -> str:
        """The text without this connection's secrets."""
        return self._session.credentials.scrubber.content(text)

    def connect(self) -> None:
        """Checks the secret and starts fresh stats. Dials nothing."""
        try:
            self._session.open()
        except LLMError as error:
            self._noted(error)
            raise

    def reset(self) -> None:
        """Closes the sockets. The stats stay, with `ended` set."""
        self._session.close()

    def stats(self) -> Stats:
        meter, priced = self._session.meter, bool(self._binding and self._binding.pins.prices)
        return meter.stats(priced) if meter else Stats(0, 0, 0, 0, 0, 0, 0, 0.0 if priced else None, False)

    def members(self) -> tuple[MemberStatus, ...]:
        """The health of a route's members. A plain connection has none."""
        return ()

    def _call(self, request: Request | str, streaming: bool, runtime: Runtime) -> PieceSource:
        session = self._session
        try:
            if session.transport is None:
                raise not_connected(session.plan.name)
            return Call(session, self._bound(), request, streaming, runtime, self._options)
        except LLMError as error:
            self._noted(error)
            raise

    def complete(self, request: Request[Answer] | str) -> Response[Answer]:
        call = self._call(request, False, BLOCKING)
        run_blocking(call.pull())
        assert call.response
        return call.response

    async def acomplete(self, request: Request[Answer] | str) -> Response[Answer]:
        call = self._call(request, False, _asyncio())
        await call.pull()
        assert call.response
        return call.response

    def stream(self, request: Request[Answer] | str) -> Stream[Answer]:
        runtime = Runtime()
        return Stream(self._call(request, True, runtime), runtime)

    def astream(self, request: Request[Answer] | str) -> AsyncStream[Answer]:
        return AsyncStream(self._call(request, True, _asyncio()))

    def interact(self, prompt: str) -> str:
        return self._only_text(self.complete(prompt))

    def interact_stream(self, prompt: str, on_token: Callable[[str], object]) -> str:
        """Calls `on_token` with each piece. If that returns False, the call is cancelled."""
        if not callable(on_token):
            raise self._noted(InvalidRequest("on_token must be a function that takes a str"))
        with self.stream(prompt) as stream:
            if not any(on_token(piece) is False for piece in stream):
                return self._only_text(stream.response)
        raise self._noted(StreamCancelled("the callback cancelled the stream"))

    def _only_text(self, response: Response) -> str:
        if shortfall := _SHORTFALLS.get(response.stop_reason):
            if not response.text:
                raise self._noted(InvalidOutput(f"the answer has no text: {shortfall}", "", response.assistant_turn))
            warn("connection=%s: %s (%s)", self.plan.name, shortfall, response.stop_reason)
        elif not response.text and (response.reasoning or (response.usage and response.usage.output)):
            message = "the answer has no text, though the model wrote tokens"
            raise self._noted(InvalidOutput(message, response.text, response.assistant_turn))
        return response.text

    def __enter__(self) -> Self:
        if not self.connected:
            self.connect()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._is_view:
            self.reset()

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, *_: object) -> None:
        self.__exit__()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Connection holds a key, so it cannot be pickled or copied: pass its plan instead")

    def __repr__(self) -> str:
        return f"<Connection {self.plan.name} to {self.plan.vendor}, model {self.model}>"
