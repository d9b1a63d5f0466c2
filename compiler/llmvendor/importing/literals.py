"""The secrets that are written in a config, so that no copy of one is printed."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from urllib.parse import unquote

from llmvendor.diagnostics.masking import KEY_SHAPE, is_random, is_reference, names_a_secret, printable
from llmvendor.importing.nodes import Node
from llmvendor.importing.table import fits_any, table
from llmvendor.support.scrubbing import MASK

REFERENCE = re.compile(
    r"os\.environ/(?P<name>[A-Za-z_]\w*)|\$\{(?P<braced>[A-Za-z_]\w*)(?::?-(?P<default>[^{}]*))?\}"
    r"|^\$(?P<bare>[A-Z_][A-Z0-9_]*)$",
    re.ASCII,
)
SCHEME = re.compile(r"(?i)(?:bearer|basic|token) +")
_IN_URL = re.compile(r"://[^/:@\s]*:([^/@\s]+)@|[?&]([\w.-]+)=([^&#\s]+)")
_URL = re.compile(r"""(?:://|\?[\w.-]+=)[^\s"'<>]*""")
"""From its scheme's end, or from its query if it has no scheme."""
_SHORTEST, _ENOUGH = 6, 24
"""A secret is recognised by its first characters, from this few to this many."""


def variable_in(reference: re.Match[str]) -> str:
    return reference["name"] or reference["braced"] or reference["bare"]


@lru_cache(maxsize=1024)
def is_secret_name(name: str) -> bool:
    ends_in_key = bool(re.search(r"(?i)[-_]key(?:_id|_?\d+)?$", name)) and "cache" not in name
    return names_a_secret(name) or ends_in_key or fits_any(name.lower(), table().key_names)


def is_public(pair: str) -> bool:
    """Whether a name=value of a URL's query may be shown. No name or length shows that a value is not a key."""
    name, _, value = pair.partition("=")
    return fits_any(name.lower(), table().public_query) and not is_random(value) and "=" not in value


def is_in_a_secret(node: Node) -> bool:
    """Whether a list or mapping around it is named like a secret. The properties of a JSON Schema are only names."""
    return any(
        is_secret_name(re.sub(r"(?i)(api[-_]?key|secret|password)s$", r"\1", str(name)))
        for owner, name in pairwise(node.steps[:-1])
        if owner not in ("properties", "$defs", "definitions")
    )


def is_no_key(text: str) -> bool:
    return len(text) < 24 and fits_any(text.lower(), table().no_key)


def _has_private_query(text: str) -> bool:
    queries = (url.partition("?")[2] for url in _URL.findall(text))
    return any(pair and not is_public(pair) for query in queries for pair in query.split("&"))


class Literals:
    def __init__(self, trees: Iterable[Node]) -> None:
        self._starts: dict[str, set[int]] = {}
        self._secrets: set[str] = set()
        for node in (node for tree in trees for node in tree.walk() if node.text):
            if is_secret_name(str(node.key)):
                reference = REFERENCE.fullmatch(node.text)
                self._add(SCHEME.sub("", (reference["default"] or "") if reference else node.text))
            for reference in REFERENCE.finditer(node.text):
                if reference["default"] and is_secret_name(variable_in(reference)):
                    self._add(reference["default"])
            for password, name, value in _IN_URL.findall(node.text):
                is_key = is_secret_name(name) or name.lower() in table().query_key_names
                self._add(unquote(password or (value if is_key else "")))

    def _add(self, text: str) -> None:
        """A word or two is not looked for elsewhere, as it may well be the name of a host or a model too."""
        text = text.strip()[:_ENOUGH]
        distinctive = len(text) >= (2 * _SHORTEST if re.fullmatch("[a-z_-]+", text) else _SHORTEST)
        if distinctive and not is_no_key(text) and not REFERENCE.match(text):
            self._secrets.add(text)
            self._starts.setdefault(text[:_SHORTEST], set()).add(len(text))

    def within(self, text: str) -> bool:
        names = (variable_in(reference) for reference in REFERENCE.finditer(text))
        if KEY_SHAPE.search(text) or not all(map(is_reference, names)):
            return True
        # A stand-in such as "OPENAI_API_KEY" is no reason to hide a reference to that variable.
        text = REFERENCE.sub(lambda reference: reference["default"] or "", text)
        if _has_private_query(text):
            return True
        return any(
            text[start : start + length] in self._secrets
            for start in range(len(text) if self._secrets else 0)
            for length in self._starts.get(text[start : start + _SHORTEST], ())
        )

    def shown(self, text: str) -> str:
        """A name from the config, fit to print."""
        if self.within(text) or text.startswith("sk-") or any(map(is_random, re.findall("[A-Za-z0-9]+", text))):
            return MASK
        return printable(text if len(text) <= 100 else f"{text[:100]}…")
