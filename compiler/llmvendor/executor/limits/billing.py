"""What one attempt may cost, and what it did cost. Whatever a reply does not count stays at its reservation."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from msgspec import Struct

from llmvendor.errors import LLMError, Unavailable
from llmvendor.executor.limits.pricing import Rates, input_tokens, to_nano
from llmvendor.executor.limits.terms import Terms
from llmvendor.executor.limits.tokens import LARGEST_WINDOW, most_prompt_tokens
from llmvendor.executor.reply.paths import Every, First, every, first, search
from llmvendor.executor.reply.usage import Counts, UsageReader, is_amount
from llmvendor.executor.request.encode import Encoded
from llmvendor.messages.request import Request
from llmvendor.messages.response import Response, StopReason, Usage
from llmvendor.plan.billing import Billing, Charge, Tariff
from llmvendor.plan.models import Model
from llmvendor.plan.types import Plan

Due = tuple[int | None, int]
"""Billionths of a dollar, or None if the model has no price; and tokens."""

_LONGEST_TOKEN = 32
_SNAPSHOT = r"[-@][\d-]{3,}$"


def _money(value: Any) -> float | None:
    """Some gateways send a decimal as a string, to keep its digits."""
    if type(value) is str:
        with suppress(ValueError):
            value = float(value)
    return float(value) if is_amount(value) else None


class Statement(Struct, gc=False):
    """What a reply says of its bill, apart from tokens. The tuples have an answer for each of the plan's rules."""

    model: Any
    fee: Any
    long_cache: Any
    costs: tuple[Any, ...]
    tiers: tuple[Any, ...]
    uses: tuple[list[Any], ...]


class Biller:
    """A plan's prices, and its rules for reading what a reply was billed."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.rules = rules = plan.billing or Billing()
        self.usage = UsageReader(plan.reply.usage) if plan.reply.usage else None
        self.billed_usage = UsageReader(rules.usage) if rules.usage else None
        tariffs = {tariff.model: tariff for tariff in rules.tariffs}
        prices = {each.model: each.prices for each in rules.tariffs} | {each.name: each.prices for each in plan.models}
        self.rates = {name: Rates(each, tariffs.get(name, Tariff(name))) for name, each in prices.items() if each}
        singles = First(plan.reply.model if plan.billing else ()), First(rules.fee), First(rules.long_cache)
        costs, tiers = tuple(First(path) for path, _ in rules.cost), tuple(First(path) for _, path in rules.tiers)
        self._statement = search((*singles, costs, tiers, tuple(Every(path) for _, path in rules.uses)))
        self.silence = self.statement(None)
        self._usual_terms = self._terms({})

    def terms(self, request: Request | str) -> Terms:
        return self._terms(request.params) if isinstance(request, Request) and request.params else self._usual_terms

    def _terms(self, given: Any) -> Terms:
        values = {param.name: given.get(param.name, param.value) for param in self.plan.request.params}

        def applies(charge: Charge) -> bool:
            value = values.get(charge.param) if charge.param else True
            return bool(value) if charge.value is None else value == charge.value

        return Terms(filter(applies, self.rules.charges), self.rules.caches_unasked)

    def statement(self, reply: Any) -> Statement:
        return Statement(*self._statement(reply))

    def answering_model(self, name: Any) -> Rates | None:
        if type(name) is not str:
            return None
        return self.rates.get(name) or self.rates.get(re.sub(_SNAPSHOT, "", name[:256]))

    def stated_cost(self, said: Statement) -> float | None:
        for place, cost in enumerate(said.costs):
            if cost is not None and (amount := _money(cost)) is not None:
                return amount / self.rules.cost[place][1]
        return None

    def tiers(self, said: Statement) -> dict[str, str]:
        named = zip(self.rules.tiers, said.tiers, strict=True)
        return {name: tier.lower() for (name, _), tier in named if type(tier) is str and tier}

    def uses(self, said: Statement, reserved: dict[str, int], finished: bool) -> dict[str, int]:
        """A number in the reply is a count, and anything else is one use. What no reply counts stays reserved."""
        uses = reserved.copy()
        for (name, _), found in zip(self.rules.uses, said.uses, strict=True):
            if found:
                count = sum(int(each) if is_amount(each) else 1 for each in found)
                uses[name] = count if finished else max(count, uses.get(name, 0))
            elif finished and name in uses:
                del uses[name]
        return uses


class Bill:
    """One attempt's account."""

    usage: Usage | None = None
    response: Response | None = None
    _reply: Any = None
    _counts: Counts | None = None
    _ended = _refused = False
    _prompt = 0

    def __init__(self, biller: Biller, model: Model, request: Request | str, encoded: Encoded) -> None:
        self._biller, self._model, self._encoded = biller, model, encoded
        self._terms = biller.terms(request)

    def reserve(self, body: bytes) -> Due:
        """The worst case."""
        return self._due(self._biller.silence, None, None, body)

    def read(self, reply: Any, whole: bool) -> None:
        """Takes in a reply, or as much of one as has come."""
        if self._ended:
            return
        biller, stop = self._biller, self._biller.plan.reply.stop
        self._reply, self._ended = reply, whole or bool(stop and first(stop.path)(reply))
        counts = biller.usage.read(reply) if biller.usage else None
        self.usage = counts.usage if counts else None
        billed = biller.billed_usage.read(reply) if biller.billed_usage else None
        self._counts = billed if billed and billed.has_input else counts

    def read_failure(self, reply: Any, error: LLMError, delivered: bool) -> None:
        """A vendor's error in a reply that had not begun is a refusal, like one with an HTTP status."""
        self.read(reply, whole=reply is error.body and not delivered)
        if error.body is None or delivered or (self._counts and self._counts.has_input):
            return
        rules = self._biller.plan.reply
        wrote = any(
            every(path)(reply) for path in (rules.text, rules.reasoning, rules.calls.path if rules.calls else ())
        )
        self._refused = not wrote and (not reply or reply is error.body or not isinstance(error, Unavailable))

    def settle(self, reached_vendor: bool, pieces: list[str]) -> Due:
        """`pieces` is the text that was streamed."""
        counts, biller = self._counts, self._biller
        if self._refused or not reached_vendor:
            return 0, 0
        output = self._final_output(counts, pieces) if counts and self._ended else None
        said = biller.statement(self._reply)
        cost, tokens = self._due(said, counts.usage if counts and counts.has_input else None, output)
        stated = biller.stated_cost(said) if self._ended else None
        if stated or (stated == 0 and output):  # Beside usage that is all zeros, a cost of 0 is no statement.
            cost = to_nano(stated)
        if counts and self.usage and counts.usage is not self.usage:  # A rate of tokens counts the unbilled ones too.
            tokens = max(tokens, input_tokens(self.usage) + self.usage.output)
        fee = said.fee and _money(said.fee)
        return (cost + to_nano(fee) if fee and cost is not None else cost), tokens

    def _final_output(self, counts: Counts, pieces: list[str]) -> int | None:
        output, response = counts.usage.output, self.response
        if output == 1 and pieces:  # A stream may open with a count of 1, and never correct it.
            return 1 if len(pieces) == 1 and len(pieces[0]) <= _LONGEST_TOKEN else None
        if output:
            return output
        if pieces or not counts.has_input:
            return None
        if response is None:
            return 0 if counts.has_output else None
        return None if response.text or response.tool_calls or response.stop_reason is StopReason.MAX_TOKENS else 0

    def _most_prompt(self, body: bytes | None = None) -> int:
        if not self._prompt:
            encoded, window = self._encoded, self._model.window
            tokens = most_prompt_tokens(encoded, body or encoded.fill(encoded.values))
            if self._terms.has_history:
                tokens += window or LARGEST_WINDOW
            self._prompt = min(tokens, window) if window and not self._terms.fallbacks else tokens
        return self._prompt

    def _due(self, said: Statement, prompt: Usage | None, output: int | None, body: bytes | None = None) -> Due:
        """Takes the counts that there are, and the most that there can be for the rest."""
        biller, terms = self._biller, self._terms
        if (asked := biller.rates.get(self._model.name)) is None and not biller.plan.limits.tokens_per_minute:
            return None, 0
        finished = output is not None
        known = input_tokens(prompt) if prompt else 0
        unknown = 0
        if not (prompt and finished):
            once = known or self._most_prompt(body)
            unknown = once * (1 + terms.rereads) + terms.added_tokens - known
        if output is None:
            output = self._encoded.max_tokens * terms.answers
        if asked is None:
            return None, known + unknown + output

        uses = terms.uses | self._audio_uses() if self._encoded.media else terms.uses
        if uses or any(said.uses):
            uses = biller.uses(said, uses, finished)
        tiers = biller.tiers(said) if any(said.tiers) else {}
        candidates = [asked]
        if len(biller.rates) > 1 and (answering := biller.answering_model(said.model)):
            candidates = [answering]
        elif terms.fallbacks:
            candidates += [biller.rates[name] for name in terms.fallbacks if name in biller.rates]
        dollars = 0.0
        for rates in candidates:
            if prompt is None:
                cost = rates.worst_tokens(unknown, output, terms.caches, terms.caches_long)
            else:
                cost = rates.tokens(prompt, unknown, output, prompt.cache_write and self._long_writes(said, prompt))
            if tiers or terms.tiers:
                cost *= rates.factor(terms.tiers, tiers)
            if uses:
                cost += rates.fees(uses)
            dollars = max(dollars, cost) if finished else dollars + cost  # A model that declines may be billed too.
        return to_nano(dollars), known + unknown + output

    def _audio_uses(self) -> dict[str, int]:
        sounds = [each.most_tokens for each in self._encoded.media if each.media_type.startswith(("audio/", "video/"))]
        return dict.fromkeys(self._terms.audio, min(sum(sounds), self._most_prompt()) if sounds else 0)

    def _long_writes(self, said: Statement, prompt: Usage) -> int:
        if is_amount(said.long_cache):
            return min(int(said.long_cache), prompt.cache_write)
        return prompt.cache_write if self._terms.caches_long else 0
