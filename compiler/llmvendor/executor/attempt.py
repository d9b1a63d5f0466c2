"""One request to the vendor and its reply: the limits, sending, reading and accounting. It never retries."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from time import monotonic
from typing import TYPE_CHECKING, Any

from msgspec.structs import force_setattr

from llmvendor.errors import InvalidOutput, LLMError, StreamCancelled, Unavailable
from llmvendor.executor.http.transport import Address, Exchange
from llmvendor.executor.limits.billing import Bill
from llmvendor.executor.options import Options
from llmvendor.executor.reply.decode import Decoder
from llmvendor.executor.reply.fold import Piece, is_text
from llmvendor.executor.reply.framing import decode_leniently
from llmvendor.executor.request.encode import Encoded
from llmvendor.executor.runtime import Runtime
from llmvendor.executor.session import Binding, Session, not_connected
from llmvendor.messages.numbers import Spelt, write_exactly
from llmvendor.messages.request import Request
from llmvendor.messages.response import Reasoning, Response
from llmvendor.messages.turn import AssistantTurn

if TYPE_CHECKING:
    from llmvendor.executor.limits.ticket import Ticket

_ERROR_BODY_BYTES = 1 << 20
_ERROR_BODY_SECONDS = 5
_MESSAGE_CHARACTERS = 2000
_GRACE_SECONDS = 0.1
"""After a stream's last event, how long the connection may take to become reusable."""


def _scrubbed(value: Any, scrub: Callable[[str], str], depth: int = 64) -> Any:
    if isinstance(value, dict | list) and not depth:
        return None
    if isinstance(value, dict):
        return {scrub(key): _scrubbed(item, scrub, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_scrubbed(item, scrub, depth - 1) for item in value]
    if isinstance(value, Spelt):
        return float(value)
    return scrub(value) if isinstance(value, str) else value


class Attempt:
    response: Response | None = None
    address: Address | None = None
    delivered = False
    """The caller has been given a piece of the answer."""
    cost: int | None = 0
    """Once settled, in billionths of a dollar. None if the model has no price."""
    admitted = False
    """The connection's own limits have let it through."""
    _begin_by: float | None = None
    """Until a stream's answer begins: when to stop waiting for that."""
    _exchange: Exchange | None = None
    _decoder: Decoder | None = None
    _ticket: Ticket | None = None
    _sent = _received = _status = _tokens = 0

    def __init__(
        self,
        session: Session,
        binding: Binding,
        request: Request | str,
        encoded: Encoded,
        wants_pieces: bool,
        runtime: Runtime,
        options: Options,
        deadline: float,
    ) -> None:
        self._session, self._binding, self._request, self._encoded = session, binding, request, encoded
        self._wants_pieces, self._runtime, self._deadline = wants_pieces, runtime, deadline
        self._streaming = wants_pieces and session.program.stream is not None
        self._options, self._meter = options, session.meter
        self._seen: list[str] = []
        if options.commit_timeout:
            self._begin_by = monotonic() + options.commit_timeout
        self.bill = Bill(session.program.biller, binding.pins, request, encoded)

    def _body(self) -> bytes:
        if self._session.program.key_in_body:
            self._session.credentials.add_to(self._encoded.values)
        return self._encoded.fill(self._encoded.values)

    async def send(self) -> None:
        session, credentials = self._session, self._session.credentials
        body = self._body()
        if session.gate and session.transport:
            most_cost, most_tokens = self.bill.reserve(body)
            self._ticket = session.gate.ticket(session.plan, most_cost or 0, most_tokens)
            now = monotonic()
            await self._ticket.enter(self._deadline - now, self._runtime, (self._begin_by or inf) - now)
        self.admitted = True
        if (credentials.supplier or credentials.stale) and (cause := await self._runtime.offload(credentials.refresh)):
            raise credentials.unresolved(cause)
        if session.program.key_in_body:  # This call or another may have read a new key since the body was made.
            body = self._body()
        self._sent = len(body)
        address = self.address = credentials.address(self._binding.model, self._streaming)
        if self._options.headers:
            address = address.with_headers(self._options.headers)
        if (signer := session.signer) and signer.may_block(body):
            address = await self._runtime.offload(signer.sign, address, body)
        elif signer:
            address = signer.sign(address, body)
        if (transport := session.transport) is None:
            raise not_connected(session.plan.name)
        if self._runtime.stopped:
            raise StreamCancelled
        if (remaining := self._deadline - monotonic()) <= 0:
            raise Unavailable("the call timed out before it could be sent")
        if self._wants_pieces and (seconds := self._options.first_token_timeout):
            self._begin_by = min(self._begin_by or inf, monotonic() + seconds)
        self._exchange = transport.send(address, body, remaining, self._runtime)

    async def receive(self) -> list[Piece]:
        """The next pieces of the answer. Once `response` is set, these were the last."""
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
            data = await (self._read_opening(exchange, patience) if self._begin_by else exchange.read(patience))
            self._received += len(data)
            if decoder is None:
                self._status = exchange.status()
                if not 200 <= self._status < 300:
                    raise await self._refusal(exchange, data)
                decoder = self._decoder = Decoder(program.stream, program.failures, exchange.headers, self._streaming)
            if pieces := decoder.feed(data, exchange.finished):
                self._seen += filter(is_text, pieces)
                if self._wants_pieces:
                    self.delivered, self._begin_by = True, None
                    return pieces
        if not exchange.finished:
            await self._read_rest(exchange, _GRACE_SECONDS)
        response, pieces = self._finish(decoder)
        force_setattr(response, "request_id", self._request_id(exchange))
        await self.settle()
        self.response = response
        return pieces

    async def _read_opening(self, exchange: Exchange, patience: float | None) -> bytes:
        """Headers and keep-alives do not show that an answer is coming, so they put nothing off."""
        assert self._begin_by
        if self._decoder and self._session.program.reader.has_calls(self._decoder.reply):
            self._begin_by = None
            return await exchange.read(patience)
        try:
            if (left := self._begin_by - monotonic()) > 0:
                return await exchange.read(min(left, patience or inf))
        except Unavailable:
            if monotonic() < self._begin_by:
                raise
        raise Unavailable("the stream timed out before its first token")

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
        data += await self._read_rest(exchange, _ERROR_BODY_SECONDS)
        body = decode_leniently(data[:_ERROR_BODY_BYTES])
        return self._session.program.failures.classify(self._status, exchange.headers(), body)

    def _finish(self, decoder: Decoder) -> tuple[Response, list[Piece]]:
        reader, seen = self._session.program.reader, "" if decoder.replaced else "".join(self._seen)
        try:
            reply = decoder.finish()
            raw = write_exactly(reply)  # Reading mends the reply in place.
            self.bill.read(reply, whole=True)
            expected, limit = self._encoded.expected, self._encoded.max_tokens
            response = reader.read(reply, expected, self._binding.model, self.bill.usage, seen, limit)
        except RecursionError:
            raise Unavailable("the reply is nested too deeply") from None
        self.bill.response = response
        force_setattr(response, "raw_json", self._session.credentials.scrubber.reply(raw))
        pieces: list[Piece] = []
        if self._wants_pieces:
            if response.reasoning and not self.delivered:
                pieces.append(Reasoning(response.reasoning))
            if not decoder.replaced and (rest := response.text[len(seen) :]):
                pieces.append(rest)
                self._seen.append(rest)
        return response, pieces

    def _close_exchange(self) -> tuple[int, int]:
        """Counts the attempt, and returns its cost and its tokens."""
        exchange, bill = self._exchange, self.bill
        if exchange is None:  # An interrupted attempt is closed twice.
            return self.cost or 0, self._tokens
        if self._decoder:
            bill.read(self._decoder.reply, whole=False)
        reached = self._decoder is not None or (exchange.reached_vendor() and self._status < 300)
        cost, tokens = bill.settle(reached, self._seen)
        self._exchange, self._decoder, self.cost, self._tokens = None, None, cost, tokens
        exchange.close()
        if self._meter:
            self._meter.add(self._sent, self._received, len(self._seen) if self._wants_pieces else 0, bill.usage, cost)
        return cost or 0, tokens

    async def settle(self) -> None:
        cost, tokens = self._close_exchange()
        if ticket := self._ticket:
            await ticket.leave_under(self._runtime, cost, tokens)
            self._ticket = None

    def abandon(self) -> None:
        """Closes the socket and gives back the slot, from where nothing can be awaited."""
        cost, tokens = self._close_exchange()
        if ticket := self._ticket:
            ticket.abandon(self._runtime, cost, tokens)

    def _request_id(self, exchange: Exchange) -> str | None:
        names = self._session.plan.errors.request_id_headers
        headers = exchange.headers(names)
        for name in names:
            if name in headers:
                return self._session.credentials.scrubber.reply(headers[name].encode()).decode()
        return None

    def made_safe(self, error: LLMError) -> LLMError:
        """A vendor may quote the key, so the text is scrubbed and the frames that saw the reply are dropped."""
        scrub, scrub_content = self._session.credentials.scrub, self._session.credentials.scrubber.content
        if (exchange := self._exchange) and (status := exchange.status()):
            error.status = self._status = status
            error.request_id = self._request_id(exchange)
        if self._decoder:
            self.bill.read_failure(self._decoder.reply, error, self.delivered)
        error.usage, error.connection = self.bill.usage, self._session.plan.name
        error.vendor_code = error.vendor_code and scrub(error.vendor_code)
        error.body = _scrubbed(error.body, scrub)
        if isinstance(error, InvalidOutput):
            error.raw = scrub_content(error.raw)
            error.call_faults = tuple((scrub_content(call_id), scrub(why)) for call_id, why in error.call_faults)
            if error.assistant_turn:
                error.assistant_turn = AssistantTurn.from_json(scrub_content(error.assistant_turn.to_json()))
        error.args = (scrub(str(error))[:_MESSAGE_CHARACTERS],)
        error.__context__ = error.__cause__ = None
        return error.with_traceback(None)
