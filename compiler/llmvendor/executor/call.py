"""One call from start to end: limits, sending, retries and accounting. Every interface runs this code."""

from __future__ import annotations

from time import monotonic
from typing import TYPE_CHECKING

from llmvendor.errors import (
    Authentication,
    InvalidOutput,
    LLMError,
    NotConfigured,
    StreamCancelled,
    Unavailable,
)
from llmvendor.executor.decode import Decoder
from llmvendor.executor.fold import Piece
from llmvendor.executor.framing import decode_leniently
from llmvendor.executor.runtime import Runtime
from llmvendor.executor.session import Binding, Session
from llmvendor.executor.telemetry import report
from llmvendor.executor.transport import Address, Exchange, StaleConnection
from llmvendor.limits.pricing import cost_of, worst_cost
from llmvendor.messages import Reasoning, Request, Response, Usage
from llmvendor.turn import AssistantTurn

if TYPE_CHECKING:
    from llmvendor.limits.gate import Ticket

_NO_TOKENS = Usage(0, 0, 0, 0)
_ERROR_BODY_BYTES = 1 << 20
_MESSAGE_CHARACTERS = 2000
_REAL_KEY = 12
"""A shorter key is a stand-in such as "test", and masking it would damage the model's output."""
_GRACE_SECONDS = 0.1
"""After a stream's last event, how long the connection may take to become reusable."""


class Call:
    def __init__(
        self, session: Session, binding: Binding, request: Request | str, streaming: bool, runtime: Runtime
    ) -> None:
        self._session, self._binding, self._request, self._runtime = session, binding, request, runtime
        self._wants_pieces = streaming
        self._streaming = streaming and session.program.stream is not None
        self._encoded = binding.encoder.encode(request, self._streaming)
        self._meter = session.meter
        self._seen: list[str] = []
        self.response: Response | None = None
        self.error: LLMError | None = None
        self._exchange: Exchange | None = None
        self._address: Address | None = None
        self._decoder: Decoder | None = None
        self._ticket: Ticket | None = None
        self._usage: Usage | None = None
        self._started = 0.0
        self._tries = self._sent = self._received = self._status = 0
        self._delivered = self._key_rotated = self._reconnected = self._output_uncounted = False

    async def pull(self) -> list[Piece]:
        """The next pieces of the answer. Once `response` is set, these were the last."""
        if not self._started:
            self._started = monotonic()
        while self.error is None:
            try:
                try:
                    if self._exchange is None:
                        await self._send()
                    return await self._receive()
                except LLMError as caught:
                    error = self._made_safe(caught)
                await self._settle()
                if (delay := self._retry_delay(error)) is None:
                    self._conclude(error)
                else:
                    await self._runtime.sleep(delay)
            except BaseException as interruption:
                from traceback import clear_frames

                self.cancel()
                clear_frames(interruption.__traceback__)  # Their locals may hold a reply that quotes the key.
                raise
        raise self.error

    def cancel(self) -> None:
        """Closes the socket and gives back the slot, unless the call is over."""
        if self.response is None and self.error is None:
            cost = self._close_exchange()
            if ticket := self._ticket:
                ticket.abandon(self._runtime, cost)
            self._conclude(StreamCancelled("the call was cancelled before its end"))

    def _remaining(self) -> float:
        return self._started + self._session.plan.limits.timeout - monotonic()

    def _body(self) -> bytes:
        if self._session.program.key_in_body:
            self._session.credentials.add_to(self._encoded.values)
        return self._encoded.fill(self._encoded.values)

    async def _send(self) -> None:
        session, credentials = self._session, self._session.credentials
        self._tries += 1
        body = self._body()
        self._sent = len(body)
        if session.gate and session.transport:
            self._ticket = session.gate.ticket(session.plan, self._worst_cost() or 0)
            await self._ticket.enter(self._remaining(), self._runtime)
        if credentials.supplier or credentials.stale:
            if await self._runtime.offload(credentials.refresh):
                body = self._body()
            if credentials.supplier and not credentials.resolved:
                raise credentials.unresolved()
        address = self._address = credentials.address(self._binding.model, self._streaming)
        if (signer := session.signer) and signer.may_block(body):
            address = await self._runtime.offload(signer.sign, address, body)
        elif signer:
            address = signer.sign(address, body)
        if (transport := session.transport) is None:
            raise NotConfigured(f"connection {session.plan.name!r} is not connected: call connect() first")
        if (remaining := self._remaining()) <= 0:
            raise Unavailable("the call timed out before it could be sent")
        self._exchange = transport.send(address, body, remaining, self._runtime)

    async def _receive(self) -> list[Piece]:
        exchange, program = self._exchange, self._session.program
        assert exchange
        patience = self._session.plan.limits.idle_timeout if self._streaming else None
        while True:
            decoder = self._decoder
            if decoder is not None:
                if decoder.failure:
                    raise decoder.failure
                if decoder.complete or exchange.finished:
                    break
            data = await exchange.read(patience)
            self._received += len(data)
            if decoder is None:
                self._status = exchange.status()
                if not 200 <= self._status < 300:
                    raise await self._refusal(exchange, data)
                decoder = self._decoder = Decoder(program.stream, program.failures, exchange.headers, self._streaming)
            if pieces := decoder.feed(data, exchange.finished):
                self._seen += [piece for piece in pieces if type(piece) is str]
                if self._wants_pieces:
                    self._delivered = True
                    return pieces
        if not exchange.finished:
            await self._read_rest(exchange, _GRACE_SECONDS)
        response, pieces = self._finish(decoder)
        await self._settle()
        self._conclude(response)
        return pieces

    async def _read_rest(self, exchange: Exchange, seconds: float) -> bytes:
        rest, give_up = bytearray(), monotonic() + seconds
        try:
            while not exchange.finished and len(rest) < _ERROR_BODY_BYTES and (left := give_up - monotonic()) > 0:
                rest += await exchange.read(left)
        except Unavailable:
            pass
        self._received += len(rest)
        return bytes(rest)

    async def _refusal(self, exchange: Exchange, data: bytes) -> LLMError:
        data += await self._read_rest(exchange, 5)
        body = decode_leniently(data[:_ERROR_BODY_BYTES])
        return self._session.program.failures.classify(self._status, exchange.headers(), body)

    def _finish(self, decoder: Decoder) -> tuple[Response, list[Piece]]:
        reader, seen = self._session.program.reader, "".join(self._seen)
        try:
            reply = decoder.finish()
            self._usage = reader.usage(reply)
            response = reader.read(reply, self._encoded.expected, self._binding.model, self._usage, seen)
        except RecursionError:
            raise Unavailable("the reply is nested too deeply") from None
        if self._usage and not self._usage.output and (response.text or response.tool_calls):
            self._output_uncounted = not reader.counts_output(reply)
        pieces: list[Piece] = []
        if self._wants_pieces:
            if not self._delivered:
                pieces += [Reasoning(text) for text in reader.reasoning(reply) if text]
            if rest := response.text[len(seen) :]:
                pieces.append(rest)
                self._seen.append(rest)
        return response, pieces

    def _worst_cost(self) -> int | None:
        binding = self._binding
        if not binding.prices:
            return None
        tokens = binding.encoder.most_input_tokens(self._request, self._encoded, self._sent)
        return worst_cost(binding.prices, tokens, self._encoded.max_tokens)

    def _close_exchange(self) -> int:
        """Counts the attempt, and returns its cost."""
        exchange, usage, prices = self._exchange, self._usage, self._binding.prices
        if exchange is None:
            return 0
        cost: int | None = 0 if prices else None
        if prices and usage and usage != _NO_TOKENS and not self._output_uncounted:
            cost = cost_of(prices, usage)
        elif prices and exchange.reached_vendor() and self._status < 300:
            cost = self._worst_cost()  # It may have been billed, and nothing says for how much.
        self._exchange = self._decoder = self._usage = None
        exchange.close()
        if self._meter:
            self._meter.add(self._sent, self._received, len(self._seen) if self._wants_pieces else 0, usage, cost)
        self._received, self._status, self._seen = 0, 0, []
        return cost or 0

    async def _settle(self) -> None:
        cost = self._close_exchange()
        if ticket := self._ticket:
            await ticket.leave_under(self._runtime, cost)
            self._ticket = None

    def _made_safe(self, error: LLMError) -> LLMError:
        """A vendor may quote the key, so the text is scrubbed and the frames that saw the reply are dropped."""
        scrub = self._session.credentials.scrub
        if (exchange := self._exchange) and (status := exchange.status()):
            error.status = self._status = status
            request_id = self._session.program.failures.request_id(exchange.headers())
            error.request_id = request_id and scrub(request_id)
        if isinstance(error, InvalidOutput):
            error.raw = scrub(error.raw, _REAL_KEY)
            if error.assistant_turn:
                error.assistant_turn = AssistantTurn.from_json(scrub(error.assistant_turn.to_json(), _REAL_KEY))
        error.args = (scrub(str(error))[:_MESSAGE_CHARACTERS],)
        error.__context__ = error.__cause__ = None
        return error.with_traceback(None)

    def _retry_delay(self, error: LLMError) -> float | None:
        session = self._session
        if self._delivered:
            return None
        if isinstance(error, Authentication) and not session.credentials.supplier:
            credentials = session.credentials
            credentials.refresh()
            current = credentials.address(self._binding.model, self._streaming)
            rotated = not self._key_rotated and self._address is not None and current is not self._address
            self._key_rotated, self._tries, credentials.stale = True, self._tries - 1, not rotated
            return 0 if rotated else None
        if isinstance(error, StaleConnection) and not self._reconnected:
            self._reconnected, self._tries = True, self._tries - 1
            return 0
        if not error.retryable or self._tries > session.plan.limits.retries:
            return None
        from random import uniform

        backoff = min(8.0, 0.5 * 2 ** min(self._tries - 1, 4)) * uniform(0.5, 1)
        asked, remaining = error.retry_after or 0, self._remaining()
        if asked >= remaining:
            return None
        delay = asked + backoff / 4 if asked else backoff
        return min(delay, (asked + remaining) / 2) if asked or delay < remaining else None

    def _conclude(self, outcome: Response | LLMError) -> None:
        session = self._session
        if isinstance(outcome, Response):
            self.response = outcome
        else:
            self.error = session.last_error = outcome
        if self._started:
            plan, seconds = session.plan, monotonic() - self._started
            report(plan.name, plan.provider, self._binding.model, seconds, outcome, session.credentials.scrub)
