"""Encodes images, documents and audio. A file's bytes stay out of the messages until the body is joined."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

from msgspec import json

from llmvendor.errors import InvalidRequest
from llmvendor.executor.request.fill import Fill, filler
from llmvendor.executor.request.fragments import Fragments
from llmvendor.messages.media import FORMATS, Media, true_type
from llmvendor.plan.media import media_fragment
from llmvendor.plan.models import Model
from llmvendor.plan.template import FRAGMENT_HOLES, Template
from llmvendor.support.files import text_of

_MARK = os.urandom(16).hex().encode()
_ABILITIES = {"image": "images", "audio": "audio", "video": None}
_encode = json.Encoder().encode


class Attached:
    """A medium in a request."""

    json = base64 = b""
    needs_text = False
    image_tokens = 0

    def __init__(self, media: Media) -> None:
        if not isinstance(media, Media):
            raise InvalidRequest(f"a medium must be an Image, Document or Audio, not {type(media).__name__}")
        if not isinstance(media.data, bytes | bytearray | memoryview) or bool(media.data) == bool(media.url):
            raise InvalidRequest(f"the data of {type(media).__name__}() must be the bytes of its file; or use from_url")
        self.media, self.media_type = media, true_type(media)
        self.scheme = media.url.partition(":")[0].lower() if media.url else None
        self.key = b"%x" % id(self)

    @cached_property
    def most_tokens(self) -> int:
        """Beyond those of its text in the body."""
        from llmvendor.messages.bounds import most_tokens

        apart = self.base64 or self.scheme
        return most_tokens(self.media_type, bytes(self.media.data), self.image_tokens) if apart else 0


@lru_cache(maxsize=256)
def _prepared(template: Template) -> tuple[Fill, bool]:
    return filler(template.tree(), FRAGMENT_HOLES["media"]), template.uses("text")


class MediaEncoder:
    def __init__(self, fragments: Fragments, pins: Model, image_tokens: int) -> None:
        self._fragments, self._pins, self._image_tokens = fragments, pins, image_tokens

    def attach(self, media: Media, place: str) -> Attached:
        """`place` is unique in the request."""
        attached = Attached(media)
        media_type, scheme = attached.media_type, attached.scheme
        fragment = media_fragment(self._fragments.all, media_type, scheme)
        if not fragment or not fragment.json:
            by_url = f" by {scheme[:20]}: URL" if scheme else ""
            raise self._fragments.lacking("media", f"the media type {media_type[:100]!r}{by_url}")
        fill, as_text = _prepared(fragment.json)
        family, _, subtype = media_type.partition("/")
        if not as_text and (ability := _ABILITIES.get(family, "documents")) in self._pins.lacks:
            raise InvalidRequest(f"the model {self._pins.name!r} takes no {ability}")
        short = FORMATS.get(media_type, "txt" if family == "text" else subtype)
        name = media.name or f"document.{short}"
        label = " ".join([*re.findall(r"[A-Za-z0-9-]+", name[:150]), f"({place})"])
        values = {"mediatype": media_type, "format": short, "name": name, "label": label, "url": media.url}
        if as_text:
            values["text"] = _document_text(media)
        elif not scheme:
            from pybase64 import b64encode  # The standard library's would be most of the call's time.

            attached.base64 = b64encode(media.data)
        marked = b'"%b%b%b"' % (_MARK, attached.key, _MARK)
        attached.json = fill({hole: _encode(value) for hole, value in values.items()} | {"data": marked})
        attached.needs_text, attached.image_tokens = fragment.needs_text, fragment.image_tokens or self._image_tokens
        return attached


def _document_text(media: Media) -> str:
    try:
        text = text_of(media.data)
    except UnicodeError:
        raise InvalidRequest("a text document must be in UTF-8 or UTF-16") from None
    if not text.strip():
        raise InvalidRequest("a text document is blank")
    return text


def with_media(fill: Fill, media: Sequence[Attached]) -> Fill:
    """Puts each file's base64 where its mark is, with one copy."""
    files = {each.key: each.base64 for each in media}

    def fill_all(values: Mapping[str, bytes]) -> bytes:
        pieces = fill(values).split(_MARK)
        pieces[1::2] = [files[key] for key in pieces[1::2]]
        return b"".join(pieces)

    return fill_all
