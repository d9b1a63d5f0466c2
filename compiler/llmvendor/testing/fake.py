"""A connection that answers from a script."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Mapping
from functools import cache
from itertools import count
from typing import Any

from msgspec import Struct, json
from msgspec.structs import replace

from llmvendor.errors import LLMError
from llmvendor.executor.connection import Connection
from llmvendor.executor.http.transport import Address, Exchange
from llmvendor.executor.limits.pricing import input_tokens
from llmvendor.executor.runtime import Runtime
from llmvendor.executor.session import Binding
from llmvendor.executor.streams import PieceSource
from llmvendor.messages.parts import User
from llmvendor.messages.request import Request, Turn
from llmvendor.messages.response import Preview, StopReason, Usage
from llmvendor.messages.turn import AssistantTurn, make_turn
from llmvendor.pipeline.analysis import compile_built_in
from llmvendor.pipeline.loading import PlanSource, load_one
from llmvendor.plan.types import Plan
from llmvendor.testing.canned import CannedExchange

Arguments = Mapping[str, Any] | str
"""A str is sent as it is, so it can be broken JSON."""


class ScriptExhausted(AssertionError):
    """Not an LLMError, so that the code under test does not handle it."""


class Reply(Struct, frozen=True):
    text: str = ""
    tool_calls: tuple[tuple[str, Arguments], ...] = ()
    stop_reason: StopReason = StopReason.END_TURN
    usage: Usage | None = None


def tool_call(name: str, arguments: Arguments | None = None) -> Reply:
    return tool_calls((name, {} if arguments is None else arguments))


def tool_calls(*calls: tuple[str, Arguments]) -> Reply:
    return Reply(tool_calls=calls)


def structured(value: Any) -> Reply:
    """Takes JSON values, or an instance of the answer's type."""
    return Reply(json.encode(value, enc_hook=_as_json).decode())


def _as_json(value: Any) -> Any:
    if not hasattr(value, "model_dump"):
        raise TypeError(f"{type(value).__name__} has no JSON form")
    return value.model_dump(mode="json", by_alias=True)


def refusal(text: str = "") -> Reply:
    return Reply(text, stop_reason=StopReason.REFUSAL)


def cut_off(text: str = "") -> Reply:
    return Reply(text, stop_reason=StopReason.MAX_TOKENS)


@cache
def _plan() -> Plan:
    return compile_built_in("""
        <llm name="fake" retries="0">
          <llmvendor extends="openai-compatible" endpoint="http://localhost/chat/completions">
            <request>
              <media>{"type": "file", "file": {"file_data": "%data%"}}</media>
              <media urls="http https gs s3">{"type": "file", "file": {"file_data": "%url%"}}</media>
            </request>
          </llmvendor>
        </llm>""")


def _readable(turn: Turn) -> Turn:
    """A turn of format 1 in a custom dialect has no text, and a script reads none."""
    if isinstance(turn, AssistantTurn) and turn._data.text is None:
        return make_turn(replace(turn._data, text=""))
    return turn


class _Script:
    """A transport that speaks the chat dialect, always as a stream, which the executor reads for any call."""

    def __init__(self, replies: tuple[Any, ...]) -> None:
        self.replies, self._given, self._ids = deque(replies), len(replies), count(1)

    def send(self, address: Address, body: bytes, timeout: float, runtime: Runtime) -> Exchange:
        if not self.replies:
            raise ScriptExhausted(
                f"FakeLLM's script has run out: it had {self._given} replies, and one more was asked for"
            )
        reply = self.replies.popleft()
        if isinstance(reply, BaseException) or (isinstance(reply, type) and issubclass(reply, BaseException)):
            raise reply
        reply = Reply(reply) if isinstance(reply, str) else reply if isinstance(reply, Reply) else structured(reply)
        return CannedExchange(200, {}, [b"data: %b\n\n" % json.encode(event) for event in self._events(reply)])

    def _events(self, reply: Reply) -> list[Any]:
        deltas: list[Any] = [{"content": word} for word in re.findall(r"\s*\S+|\s+", reply.text)]
        for index, (name, arguments) in enumerate(reply.tool_calls):
            text = arguments if isinstance(arguments, str) else json.encode(arguments).decode()
            call = {"index": index, "id": f"call_{next(self._ids)}", "function": {"name": name, "arguments": text}}
            deltas.append({"tool_calls": [call]})
        reason = "pause_turn" if reply.stop_reason == StopReason.PAUSED else reply.stop_reason
        last: dict[str, Any] = {"choices": [{"finish_reason": reason}]}
        if usage := reply.usage:
            cached = {"cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write}
            prompt = input_tokens(usage)
            last["usage"] = {
                "prompt_tokens": prompt,
                "completion_tokens": usage.output,
                "prompt_tokens_details": cached,
            }
        return [*({"choices": [{"delta": delta}]} for delta in deltas), last]

    def close(self) -> None:
        """There is no socket."""


class FakeLLM(Connection):
    """Each call takes the next reply: a str, a dict for a structured answer, a Reply, or an error to raise.

    Requests and replies go through the real validation. With `like`, a descriptor or a plan, it has that connection's
    name and models, and refuses the requests that it would. It needs no key, and counts against no limit.
    """

    def __init__(
        self,
        *replies: str | Mapping[str, Any] | Reply | BaseException | type[BaseException],
        like: PlanSource | None = None,
        name: str | None = None,
        model: str | None = None,
        variables: Mapping[str, str] | None = None,
        env: str | None = None,
    ) -> None:
        self._script = _Script(replies)
        self._real = real = None if like is None else Connection(load_one(like, name, variables, None, env))
        super().__init__(replace(_plan(), name=real.plan.name) if real else _plan(), transport=self._script)
        self.requests: list[Request] = []
        self._binding = self._first_binding = super()._bind((real and real.model) or "fake")
        if model is not None:
            self.select_model(model)
        self.connect()

    def _bind(self, model: str) -> Binding:
        if self._real:
            self._real.with_model(model)
        return super()._bind(model)

    @property
    def remaining(self) -> int:
        """The replies that no call has taken yet."""
        return len(self._script.replies)

    def _call(self, request: Request | str, streaming: bool, runtime: Runtime) -> PieceSource:
        self.requests.append(Request([User(request)]) if isinstance(request, str) else request)
        if self._real:
            try:
                self.preview(request, stream=streaming)
            except LLMError as error:
                raise self._noted(error) from None
        if isinstance(request, Request):  # Which parameters exist depends on the real plan.
            turns = tuple(map(_readable, request.turns)) if isinstance(request.turns, tuple) else request.turns
            request = replace(request, turns=turns, params=None)
        return super()._call(request, streaming, runtime)

    def preview(self, request: Request | str, *, stream: bool = False) -> Preview:
        if not (real := self._real):
            return super().preview(request, stream=stream)
        if self.model and self._binding is not self._first_binding:
            real = real.with_model(self.model)
        return real.preview(request, stream=stream)
