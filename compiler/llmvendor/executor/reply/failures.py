"""Classes a vendor's error by the plan's rules."""

import re
import time
from collections.abc import Callable, Mapping
from typing import Any

from llmvendor import errors
from llmvendor.executor.reply.framing import decode_leniently
from llmvendor.executor.reply.paths import every, first
from llmvendor.messages.numbers import as_text
from llmvendor.messages.turn import AssistantTurn
from llmvendor.plan.reply import ErrorRules, FailureRule

_KINDS: dict[str, type[errors.LLMError]] = {
    "authentication": errors.Authentication,
    "rate_limited": errors.RateLimited,
    "quota": errors.QuotaExhausted,
    "invalid_request": errors.InvalidRequest,
    "context_overflow": errors.ContextOverflow,
    "refusal": errors.InvalidRequest,
    "invalid_output": errors.InvalidOutput,
    "unavailable": errors.Unavailable,
}
_BY_STATUS = {401: "authentication", 402: "quota", 403: "authentication", 429: "rate_limited"} | dict.fromkeys(
    (407, 408, 409), "unavailable"
)
_KINDS_OF_INVALID_REQUEST = ("context_overflow", "refusal")
_WAIT_IN_WORDS = r"(?i)(?:try again|retry) (?:in|after) (\d[\d.]{0,20}) ?(m?)s(?:ec|\b)"


class Failures:
    def __init__(self, rules: ErrorRules, turn_of: Callable[[str], AssistantTurn]) -> None:
        self._rules, self._turn_of = rules, turn_of
        self._signal = first(rules.when)

    def signalled(self, body: Any) -> bool:
        """Whether a body that came with status 200 is an error."""
        return is_error(self._signal(body))

    def classify(self, status: int, headers: Mapping[str, str], whole: Any) -> errors.LLMError:
        """The error may quote the key: the caller scrubs it."""
        rules = self._rules
        if 300 <= status < 400:
            return errors.Unavailable(f"HTTP {status}: redirects are not followed; check the endpoint", False)
        status = status if status >= 300 else 200
        if type(whole) is str and (event := re.match(r"(?:event:.*\s+)?data:(.*)", whole)):  # It was asked to stream.
            whole = decode_leniently(event[1].encode())
        body = whole[0] if type(whole) is list and whole else whole
        page = describe_page(body)
        message = page or self._explanation(body)
        quoted = self._quoted(body)
        in_header = headers.get(rules.code_header, "").partition(":")[0]
        stated = [*every(rules.code)(quoted), in_header, *every(rules.code)(body)]
        codes = [str(code) for code in stated if type(code) in (str, int) and code != ""]
        telling = 200 if quoted and status == 500 else status  # A gateway's 500 says only that its provider failed.
        rule = self._rule_for(telling, codes, message, body)
        kind: str
        if rule:
            kind = rule.kind
        elif page and status == 403:  # It comes from a firewall or proxy on the way, so it says nothing about the key.
            kind = "unavailable"
        else:
            kind = _kind_by_status(telling, codes)
        where = "the vendor reported an error" if status == 200 else f"HTTP {status}"
        error = _KINDS[kind](f"{where}: {' '.join(message.split())}" if message else where)
        error.body = whole
        error.vendor_code = min(codes, key=lambda code: code == str(status), default=None)
        error.retry_after = (
            _seconds(headers.get(rules.wait_ms_header), 1000)
            or _retry_after(headers.get("retry-after"))
            or _seconds(first(rules.wait)(body) or first(rules.wait)(quoted))
            or (_seconds(said[1], 1000 if said[2] else 1) if (said := re.search(_WAIT_IN_WORDS, message)) else None)
        )
        if headers.get(rules.retry_header) == "false" or (rule and not rule.retry):
            error.retryable = False
        if isinstance(error, errors.InvalidRequest):
            error.refused = kind == "refusal"
        if isinstance(error, errors.InvalidOutput):
            error.raw = as_text(first(rules.output)(body) or "")
            error.assistant_turn = self._turn_of(error.raw)
        return error

    def _quoted(self, body: Any) -> Any:
        """The provider's own error, which a gateway may pass on as JSON inside a string."""
        texts = every(self._rules.message + self._rules.details, str)(body)
        found = (decode_leniently(text[text.find("{") : text.rfind("}") + 1].encode()) for text in texts)
        return next((each for each in found if type(each) is dict and first(self._rules.message)(each)), None)

    def _explanation(self, body: Any) -> str:
        message: str | None = next(filter(None, every(self._rules.message, str)(body)), None)
        if message is None:
            return as_text(body)
        said = message
        for route in self._rules.details:
            if details := [text for text in map(as_text, every((route,))(body)) if text not in ("", said)]:
                names = [step for step in route if type(step) is str]
                message += f" ({''.join(names[-1:])}: {', '.join(details)})"
        return message

    def _rule_for(self, status: int, codes: list[str], message: str, body: Any) -> FailureRule | None:
        """The first that fits, unless a later one says which kind of invalid request this is."""
        folded, words = {code.casefold() for code in codes}, " ".join(message.lower().split())
        fitting = [
            rule
            for rule in self._rules.rules
            if (not rule.statuses or status in rule.statuses)
            and (not rule.codes or any(code.casefold() in folded for code in rule.codes))
            and rule.says in message
            and (not rule.phrases or any(all(part in words for part in each.split("*")) for each in rule.phrases))
            and (not rule.when or first(rule.when)(body))
        ]
        if fitting and fitting[0].kind == "invalid_request":
            return next((rule for rule in fitting if rule.kind in _KINDS_OF_INVALID_REQUEST), fitting[0])
        return fitting[0] if fitting else None


def is_error(signal: Any) -> bool:
    """Some servers send an error whose fields are all empty with every answer."""
    return any(signal.values()) if type(signal) is dict else bool(signal)


def describe_page(body: Any) -> str | None:
    """An HTML page in a few words; None for any other body."""
    if type(body) is not str or not re.match(r"(?i)<(?:!doctype html|!--|html|head|body|title|script|h1)", body):
        return None
    title = re.search(r"(?i)<(?:title|h1)[^<>]{0,200}>([^<]{1,120})<", body)
    return "an HTML page came in place of the API's reply" + (f": {title[1].strip()}" if title else "")


def _kind_by_status(status: int, codes: list[str]) -> str:
    if status == 200:  # An error inside a reply may give the status that it would have had.
        status = next((int(code) for code in codes if re.fullmatch("[45][0-9][0-9]", code)), 500)
    return _BY_STATUS.get(status, "invalid_request" if status < 500 else "unavailable")


def _seconds(text: object, per_second: int = 1) -> float | None:
    try:
        seconds = float(str(text).removesuffix("s")) / per_second
    except ValueError:
        return None
    return seconds if 0 <= seconds < 1e12 else None


def _retry_after(text: str | None) -> float | None:
    if not text or (seconds := _seconds(text)) is not None:
        return seconds if text else None
    from email.utils import mktime_tz, parsedate_tz

    try:
        date = parsedate_tz(text)
        return max(0.0, mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None
