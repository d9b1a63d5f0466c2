"""Holds the secrets, and builds the addresses that carry them. No function that has one in a local raises."""

import os
import re
from collections.abc import Callable, Mapping
from inspect import iscoroutinefunction

from llmvendor.errors import ConfigError, SecretUnresolved
from llmvendor.executor.http.transport import Address
from llmvendor.executor.request.fragments import applies_to
from llmvendor.plan.template import HOLE, fill_text
from llmvendor.plan.types import Plan
from llmvendor.plan.urls import is_loopback
from llmvendor.support.files import text_of
from llmvendor.support.scrubbing import Scrubber, json_escaped, url_quoted

_KEY = re.compile(r"[ -~]{1,16384}")


def _read(reference: str) -> object:
    scheme, _, name = reference.partition(":")
    if scheme == "env":
        return os.environ.get(name)
    try:
        with open(os.path.expanduser(name), "rb") as file:
            return text_of(file.read(1 << 16))
    except (OSError, ValueError):
        return None


def _usable(found: object) -> str | None:
    key = found.strip() if isinstance(found, str) else ""
    if len(key) > 1 and key[0] == key[-1] and key[0] in "\"'":  # Docker's env-files keep a value's quotes.
        key = key[1:-1].strip()
    return key if _KEY.fullmatch(key) else None


def build_address(
    plan: Plan, model: str | None, streaming: bool, key: str | None, secrets: Mapping[str, str | None]
) -> Address:
    """`secrets` has the value of %secret% for each header that takes one."""
    http = plan.http
    model = model or ""
    urls = http.reroute if http.reroute and applies_to(model, http.reroute.models) else http
    url = (streaming and urls.stream_url) or urls.url
    if "%" in url:
        named = url_quoted(model.removeprefix(http.model_prefix), "@/" if http.model_is_path else "@")
        url = fill_text(url, model=named, apikey=url_quoted(key or "", "*"))
    headers = [
        (name, fill_text(value, model=model, apikey=key or "", secret=secrets.get(name) or ""))
        for name, value in http.headers
        if (key or "apikey" not in HOLE.findall(value)) and (streaming or name not in http.stream_only)
    ]
    return Address(url, headers, (key, *secrets.values(), *http.masked), http)


class Credentials:
    reload_signer: Callable[[], bool] | None = None
    """Reads the credentials that sign requests again, and says whether they changed."""

    def __init__(self, plan: Plan, supplier: Callable[[], str] | None) -> None:
        if any(not text.isprintable() for text in (plan.http.url, *map("".join, plan.http.headers))):
            raise ConfigError("the plan is damaged: its URL or a header holds a control character")
        if iscoroutinefunction(supplier):
            raise ConfigError("credentials= takes a plain function, which async calls run in a thread")
        if supplier and plan.http.url.startswith("http:") and not is_loopback(plan.http.url):
            raise ConfigError(f"connection {plan.name!r} would send its credentials over plain HTTP; use https")
        self._plan = plan
        self.supplier = supplier
        self._key: str | None = None
        self._secrets: dict[str, str | None] = {name: None for name, _ in plan.http.secret_refs}
        self._addresses: dict[tuple[str | None, bool], Address] = {}
        self._recent: tuple[str, ...] = ()
        self._supplier_failure = ""
        self.scrubber = Scrubber(plan.http.masked)
        self.stale = False
        """The vendor has rejected the secrets, so they are read again before the next call."""
        if supplier is None:
            self.refresh()

    @property
    def resolved(self) -> bool:
        return self._key is not None and not self._supplier_failure

    def require(self) -> None:
        wants_key = self.supplier or self._plan.http.key_ref
        if (wants_key and not self.resolved) or self._secrets:
            self.refresh()
        if wants_key and not self.resolved:
            raise self.unresolved()
        if missing := [name for name in self._secrets if self._secrets[name] is None]:
            raise self.unresolved(f"the secretref of its {missing[0]} header names nothing usable", retryable=False)

    def unresolved(self, cause: str = "", retryable: bool = True) -> SecretUnresolved:
        """With a cause, such as a token service that is down, the call is tried again."""
        message = f"the secret of connection {self._plan.name!r} could not be resolved"
        cause = cause or self._supplier_failure
        error = SecretUnresolved(f"{message}: {cause}" if cause else message)
        error.retryable = retryable and bool(cause)
        return error

    def refresh(self) -> str:
        """Reads the secrets again, and returns why the supplier failed, if it did.

        What cannot be read keeps its old value: a file may be briefly missing, and another call may be about to send.
        """
        self.stale, http = False, self._plan.http
        key, failure = None, ""
        if self.supplier:
            key, failure = self._ask(self.supplier)
        elif http.key_ref:
            key = _usable(_read(http.key_ref))
        key, self._supplier_failure = key or self._key, failure
        secrets = {name: _usable(_read(reference)) or self._secrets[name] for name, reference in http.secret_refs}
        signer_changed = self.reload_signer and self.reload_signer()
        if signer_changed or (key, secrets) != (self._key, self._secrets):
            self._key, self._secrets = key, secrets
            self.also_mask(key, *secrets.values())
            self._addresses = {}
        return failure

    def _ask(self, supplier: Callable[[], str]) -> tuple[str | None, str]:
        try:
            key, failure = _usable(supplier()), "returned no token of printable ASCII"
        except Exception as error:
            key, failure = None, f"raised {self.scrubber.cause(error)}"
        return key, "" if key else f"its credentials= function {failure}"

    def also_mask(self, *secrets: str | None) -> None:
        """Earlier secrets stay masked for a while, as calls that carry them may still be under way."""
        if fresh := [secret for secret in secrets if secret and secret not in self._recent]:
            self._recent = (*fresh, *self._recent[: 8 + len(self._secrets)])
            self.scrubber = Scrubber({*self._recent, self._key, *self._secrets.values(), *self._plan.http.masked})

    def address(self, model: str | None, streaming: bool) -> Address:
        addresses = self._addresses
        if (address := addresses.get((model, streaming))) is None:
            if len(addresses) > 256:
                addresses.clear()
            address = build_address(self._plan, model, streaming, self._key, self._secrets)
            addresses[model, streaming] = address
        return address

    def add_to(self, values: dict[str, bytes]) -> None:
        values["apikey"] = b'"%b"' % json_escaped(self._key or "").encode()

    def scrub(self, text: str) -> str:
        return self.scrubber.message(text)
