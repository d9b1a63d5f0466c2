"""Takes known secrets out of text that a vendor or another library wrote."""

import re
from collections.abc import Iterable
from functools import cached_property

MASK = "********"
_STAND_IN = 8
"""A shorter key is a stand-in such as "test", and masking it would damage a model's output."""
_PART = 12
"""This many characters in a row are a quotation of a key, and no coincidence."""
_OPEN_ESCAPE = r"\\(?:u[0-9a-fA-F]{0,3})?$"
_PLAIN_WORD = r"[(\"']*(?:[a-z]{1,14}|(?:[A-Z][a-z]+){1,5}|[A-Z]{1,5}|\d{1,3})[)\"'.,:;]*"


def json_escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"')


def url_quoted(text: str, safe: str = "") -> str:
    from urllib.parse import quote  # It takes 3 ms to import, and most URLs have no hole.

    return quote(text, safe)


class Scrubber:
    def __init__(self, secrets: Iterable[str | None]) -> None:
        self._secrets = [secret for secret in secrets if secret]
        long = [json_escaped(secret).encode() for secret in self._secrets if len(secret) >= _STAND_IN]
        self._ends = {end for secret in long for end in (secret[:_PART], secret[-_PART:])}

    @cached_property
    def _spellings(self) -> list[str]:
        long = [secret for secret in self._secrets if len(secret) >= _STAND_IN]
        escaped = [json_escaped(secret) for secret in long]
        spellings = {*long, *escaped, *map(url_quoted, long), *(each.replace("/", "\\/") for each in escaped)}
        return sorted(spellings, key=lambda each: (-len(each), each))

    @cached_property
    def _parts(self) -> set[str]:
        return {each[at : at + _PART] for each in self._spellings for at in range(len(each) - _PART + 1)}

    @cached_property
    def _halves(self) -> set[str]:
        """Every part holds one of these, and they are few enough to search a long text for."""
        half = _PART // 2
        return {each[at : at + half] for each in self._spellings for at in range(0, len(each) - half + 1, half)}

    def content(self, text: str) -> str:
        """For what a model reads or writes. JSON stays JSON."""
        for spelling in self._spellings:
            text = text.replace(spelling, MASK)
        if not any(half in text for half in self._halves):
            return text
        pieces: list[str] = []
        done, parts = 0, self._parts
        for start in [at for at in range(len(text) - _PART + 1) if text[at : at + _PART] in parts]:
            if start > done or not pieces:
                if re.search(_OPEN_ESCAPE, text[max(0, start - 5) : start]):
                    continue  # The n of a \n may happen to be the key's previous character.
                pieces += [text[done:start], MASK]
            done = start + _PART
        return "".join([*pieces, text[done:]])

    def message(self, text: str) -> str:
        """For errors and headers, where even a stand-in is masked if it stands as a word."""
        text = self.content(text)
        for secret in self._secrets:
            for spelling in {secret, url_quoted(secret), json_escaped(secret)} if len(secret) < _STAND_IN else ():
                text = re.sub(rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])", MASK, text)
        return text

    def reply(self, data: bytes) -> bytes:
        """For JSON of our own encoding. Every answer passes here, so it first looks only for each secret's ends."""
        for end in self._ends:
            if data.find(end) >= 0:  # With bytes, `in` first fails to read them as a number, which is slow.
                return self.content(data.decode()).encode()
        return data

    def cause(self, error: Exception) -> str:
        """Another library's error may quote secrets that we never saw, so only its plain words are kept."""
        words = self.message(str(error)[:2000]).split()[:60]
        kept = " ".join(word if re.fullmatch(_PLAIN_WORD, word) else MASK for word in words)
        return f"{type(error).__name__}: {kept}".removesuffix(": ")
