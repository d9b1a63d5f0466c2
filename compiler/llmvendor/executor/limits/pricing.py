"""Prices tokens and uses, in billionths of a dollar so that sums are exact."""

from collections.abc import Iterable, Mapping
from math import ceil, prod

from llmvendor.messages.response import Usage
from llmvendor.plan.billing import Tariff
from llmvendor.plan.prices import Price

NANO = 1_000_000_000


def to_nano(dollars: float) -> int:
    """Rounds up, except for the error of floating point."""
    return ceil(dollars * NANO * (1 - 1e-14))


def input_tokens(usage: Usage) -> int:
    return usage.input_uncached + usage.cache_read + usage.cache_write


class Rates:
    """All the prices of one model. Results are in dollars."""

    def __init__(self, prices: tuple[Price, ...], tariff: Tariff) -> None:
        self._prices = prices
        self._tiers, self._fees = dict(tariff.tiers), dict(tariff.fees)

    def tokens(self, prompt: Usage, more_input: int, output: int, long_writes: int) -> float:
        price, size = self._prices[0], input_tokens(prompt) + more_input
        for longer in self._prices:  # A long prompt moves the whole call to the higher price.
            if size > longer.above:
                price = longer
        cache = prompt.cache_read * price.cache_read + prompt.cache_write * price.cache_write
        if price.long_cache_write > price.cache_write:
            cache += long_writes * (price.long_cache_write - price.cache_write)
        return ((prompt.input_uncached + more_input) * price.input + cache + output * price.output) / 1e6

    def worst_tokens(self, prompt: int, output: int, caches: bool, caches_long: bool) -> float:
        worst = 0.0
        for price in self._prices:
            writes = price.cache_write if caches or caches_long else 0, price.long_cache_write if caches_long else 0
            if prompt > price.above:
                worst = max(worst, prompt * max(price.input, price.cache_read, *writes) + output * price.output)
        return worst / 1e6

    def factor(self, asked: Iterable[tuple[str, str]], stated: Mapping[str, str]) -> float:
        """Each kind of tier multiplies the token prices. A discount counts only once the reply confirms it."""
        factors: dict[str, float] = {}
        for name, tier in asked:
            factors[name] = max(factors.get(name, 1), self._tiers.get(tier, 1))
        for name, tier in stated.items():
            factors[name] = self._tiers.get(tier, 1)
        return prod(factors.values())

    def fees(self, uses: Mapping[str, int]) -> float:
        return sum(count * self._fees.get(name, 0) for name, count in uses.items())
