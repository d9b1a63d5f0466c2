"""Says why an answer ended."""

from typing import Any

from llmvendor.errors import InvalidRequest, LLMError, Unavailable
from llmvendor.plan.reply import StopRules

CUT_OFF = (
    "it was cut off; raise max_tokens in the request, or the limit that the descriptor sets in the body, "
    "and maxtokensperrequest where <llm> has it"
)
_WHOLE = (None, "end_turn", "tool_use")


class Stops:
    def __init__(self, rules: StopRules) -> None:
        self._meanings: dict[str, str] = {word.lower(): meaning for word, meaning in rules.reasons}
        self._meanings.update(rules.reasons)
        self._unlisted = "unknown" if "end_turn" in self._meanings.values() else None
        self._counted = rules.counted

    def read(self, reply: Any, reasons: list[Any], refused: object, limit_used_up: bool) -> tuple[str, str | None]:
        """The vendor's word and its meaning, which is None for a normal end. Raises where there is no answer."""
        stated, meaning = "", None
        for value in reasons:
            word = str(value)
            found = self._meanings.get(word) or self._meaning_of(word)
            if word and (not stated or (found and meaning in _WHOLE) or (meaning == "unknown" and found not in _WHOLE)):
                stated, meaning = word, found
        if meaning in _WHOLE and refused:
            meaning = "refusal"
        elif meaning in _WHOLE and limit_used_up and self._counted:
            meaning = "max_tokens"
        elif meaning in ("unavailable", "invalid_request", "unknown"):
            raise from_reply(_failure(stated, meaning), reply, stated)
        return stated, None if meaning == "end_turn" else meaning

    def _meaning_of(self, word: str) -> str | None:
        """A reason may have details after a colon, as in `content_filter: SAFETY`."""
        word = word.lower()
        return self._meanings.get(word) or self._meanings.get(word.partition(":")[0], self._unlisted)


def _failure(stated: str, meaning: str) -> LLMError:
    if meaning == "invalid_request":
        return InvalidRequest(f"the vendor refused the request: {stated}")
    if meaning == "unavailable":
        return Unavailable(f"the vendor did not finish the answer: {stated}")
    return Unavailable(f"the answer may not be whole: {stated!r} is not a known way to end", retryable=False)


def from_reply(error: LLMError, reply: Any, stated: str | None = None) -> LLMError:
    error.vendor_code, error.body = stated, reply
    return error
