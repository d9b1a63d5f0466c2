"""The parts of an endpoint, and where they are in it."""

import re
from functools import lru_cache

from msgspec import Struct

AWS_REGION = re.compile(r"\.([a-z]{2,4}(?:-[a-z]+)+-\d+)\.")
_URL = re.compile(
    r"(?:(?P<scheme>[A-Za-z][\w+.-]*)://)?(?:(?P<userinfo>[^/?#]*)@)?(?P<name>\[[^\]/]*\]|[^:/?#]*)(?::(?P<port>[^/?#]*))?"
    r"(?P<path>[^?#]*)(?:\?(?P<query>[^#]*))?(?P<fragment>#.*)?",
    re.DOTALL,
)


class Url(Struct, frozen=True):
    text: str
    parts: re.Match[str]
    scheme: str
    host: str
    """In lower case, with the port unless it is the scheme's own."""
    path: str
    query: str


@lru_cache(maxsize=1024)
def split_url(text: str) -> Url:
    parts = _URL.fullmatch(text)
    assert parts, "every part of the pattern is optional"
    scheme, port = (parts["scheme"] or "").lower(), parts["port"]
    port = "" if not port or (scheme, port) in (("https", "443"), ("http", "80")) else f":{port}"
    return Url(text, parts, scheme, parts["name"].lower().removesuffix(".") + port, parts["path"], parts["query"] or "")
