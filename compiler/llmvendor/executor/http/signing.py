"""AWS Signature Version 4, with botocore's credential chain. botocore's own signer takes longer than a whole call."""

import hmac
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from time import gmtime, strftime
from typing import Any
from urllib.parse import quote, urlsplit

from llmvendor.errors import NotConfigured
from llmvendor.executor.http.credentials import Credentials
from llmvendor.executor.http.transport import Address
from llmvendor.plan.http import Signing

_QUICKLY_HASHED_BYTES = 1 << 18
_ALGORITHM = "AWS4-HMAC-SHA256"


@lru_cache(maxsize=64)
def _target(url: str) -> tuple[str, str]:
    """The host, and the canonical path and query."""
    from botocore.utils import normalize_url_path

    parts = urlsplit(url)
    query = sorted(pair.partition("=")[::2] for pair in parts.query.split("&") if pair)
    host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    return host, quote(normalize_url_path(parts.path), "/~") + "\n" + "&".join(map("=".join, query))


def _signing_key(secret: str, scope: tuple[str, ...]) -> bytes:
    key = f"AWS4{secret}".encode()
    for part in scope:
        key = hmac.digest(key, part.encode(), "sha256")
    return key


class Signer:
    def __init__(self, signing: Signing, session: Any, credentials: Credentials) -> None:
        self._session, self._chain, self._credentials = session, session.get_credentials(), credentials
        self._scope = signing.region or session.get_config_variable("region") or "us-east-1", signing.service
        self._refreshes = hasattr(self._chain, "refresh_needed")
        if not self._refreshes:  # A route's fallback may never sign, and a tool may still quote these.
            credentials.also_mask(self._chain.token, self._chain.secret_key)
        self._key_for = lru_cache(maxsize=1)(_signing_key)

    def may_block(self, body: bytes) -> bool:
        """Whether signing would first refresh credentials that are about to expire, or hash a large body."""
        return (self._refreshes and self._chain.refresh_needed()) or len(body) > _QUICKLY_HASHED_BYTES

    def reload(self) -> bool:
        """botocore reads a credentials file only once. No other source is asked, as it could be another identity."""
        if not self._refreshes:
            with suppress(Exception):  # A file that is being rewritten keeps the old credentials.
                fresh = self._session.get_component("credential_provider").get_provider(self._chain.method).load()
                if fresh.get_frozen_credentials() != self._chain.get_frozen_credentials():
                    self._chain = fresh
                    return True
        return False

    def sign(self, address: Address, body: bytes) -> Address:
        try:
            return self._signed(address, body, self._chain.get_frozen_credentials())
        except Exception as error:
            cause = self._credentials.scrubber.cause(error)
        raise self._credentials.unresolved(f"refreshing its AWS credentials raised {cause}")

    def _signed(self, address: Address, body: bytes, current: Any) -> Address:
        self._credentials.also_mask(current.token, current.secret_key)
        now, (host, target) = strftime("%Y%m%dT%H%M%SZ", gmtime()), _target(address.url)
        headers = {name.lower(): value for name, value in address.headers if name.lower() != "authorization"}
        headers |= {"host": host, "x-amz-date": now} | (
            {"x-amz-security-token": current.token} if current.token else {}
        )
        names = sorted(headers.keys() - {"user-agent", "x-amzn-trace-id"})  # Proxies rewrite these.
        lines = [f"{name}:{' '.join(headers[name].split())}" for name in names]
        canonical = "\n".join(["POST", target, *lines, "", ";".join(names), sha256(body).hexdigest()])
        scope = (now[:8], *self._scope, "aws4_request")
        summary = "\n".join([_ALGORITHM, now, "/".join(scope), sha256(canonical.encode()).hexdigest()])
        signature = hmac.digest(self._key_for(current.secret_key, scope), summary.encode(), "sha256")
        signed = f"Credential={current.access_key}/{'/'.join(scope)}, SignedHeaders={';'.join(names)}"
        headers["Authorization"] = f"{_ALGORITHM} {signed}, Signature={signature.hex()}"
        return Address(address.url, list(headers.items()), (*address.secrets, current.token), address.http)


def find_signer(signing: Signing, credentials: Credentials) -> Signer | None:
    try:
        from botocore.session import Session
    except ImportError:
        if signing.optional:
            return None
        raise NotConfigured("signing requests needs botocore: install llmvendor[aws], or set apikeyref") from None
    cause = ""
    try:
        session = Session()
        if signing.optional:  # A local stand-in is no reason to ask the machine's metadata service.
            session.get_component("credential_provider").remove("iam-role")
        if session.get_credentials():
            signer = Signer(signing, session, credentials)
            credentials.reload_signer = signer.reload
            return signer
    except Exception as error:
        cause = f"looking for AWS credentials raised {credentials.scrubber.cause(error)}"
    if signing.optional:
        return None
    raise credentials.unresolved(cause)
