"""Reads a reply's token counts."""

from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from llmvendor.executor.reply.paths import First, first, search
from llmvendor.messages.response import Usage
from llmvendor.plan.usage import UsageRules

_NO_FIGURES: list[int | None] = [None] * 5


class Counts(Struct, gc=False):
    """A figure that is missing is 0 in `usage`. An input of 0 is no count, as no prompt is empty."""

    usage: Usage
    has_input: bool
    has_output: bool


def is_amount(value: Any) -> bool:
    return (type(value) is int or isinstance(value, float)) and 0 <= value < 1e15


def _is_numeral(value: Any) -> bool:
    return type(value) is str and value.isdecimal() and len(value) < 16


class UsageReader:
    def __init__(self, rules: UsageRules) -> None:
        self._find = first(rules.path)
        self._input_includes_cache = rules.input_includes_cache
        figures = rules.input, rules.output, rules.total, rules.cache_read, rules.cache_write
        self._terms = search(tuple(First(term) for terms in figures for term in terms), of_object=True)
        self._places = [place for place, terms in enumerate(figures) for _ in terms]

    def read(self, reply: Any) -> Counts | None:
        found = self._find(reply)
        if type(found) is dict:
            return self._counts(found)
        if type(found) is not list:
            return None
        parts = [counts for each in found if type(each) is dict and (counts := self._counts(each))]
        columns = zip(*(astuple(part.usage) for part in parts), strict=True)
        whole = all(part.has_input for part in parts), all(part.has_output for part in parts)
        return Counts(Usage(*map(sum, columns)), *whole) if parts else None

    def _counts(self, found: dict[str, Any]) -> Counts | None:
        figures = _NO_FIGURES.copy()
        for term, count in enumerate(self._terms(found)):
            if count is not None and (is_amount(count) or _is_numeral(count)):
                place = self._places[term]
                figures[place] = (figures[place] or 0) + int(count)
        if figures == _NO_FIGURES:
            return None
        prompt, output, total, read, written = figures
        read, written = read or 0, written or 0
        cached = read + written
        if not prompt and total and output and total - output > cached:
            prompt = total - output
        has_input, prompt = prompt is not None and prompt + cached > 0, prompt or 0
        # Some gateways leave the cache out of a figure that should include it, which shows if it is the larger.
        apart = not self._input_includes_cache or cached > prompt
        if total and has_input:  # Some vendors count reasoning only in the total.
            output = max(output or 0, total - prompt - (cached if apart and self._input_includes_cache else 0))
        usage = Usage(prompt if apart else prompt - cached, read, written, output or 0)
        return Counts(usage, has_input, output is not None)
