"""Images, documents and audio, as bytes or by URL."""

from __future__ import annotations

import os
import re
from binascii import a2b_base64
from typing import ClassVar, Self

from msgspec import Struct

from llmvendor.errors import InvalidRequest

_OFFICE = "application/vnd.openxmlformats-officedocument"
FORMATS = {
    **{f"image/{name}": name for name in ("jpeg", "png", "gif", "webp", "heic", "heif", "tiff", "bmp")},
    **{f"audio/{name}": name for name in ("wav", "flac", "ogg", "aac", "aiff", "opus")},
    **{f"video/{name}": name for name in ("mp4", "webm")},
    "audio/mpeg": "mp3",
    "audio/mp4": "m4a",
    "application/pdf": "pdf",
    "application/json": "json",
    "application/msword": "doc",
    "application/vnd.ms-excel": "xls",
    f"{_OFFICE}.wordprocessingml.document": "docx",
    f"{_OFFICE}.spreadsheetml.sheet": "xlsx",
    f"{_OFFICE}.presentationml.presentation": "pptx",
    "text/plain": "txt",
    "text/markdown": "md",
    "text/csv": "csv",
    "text/html": "html",
}
"""Each media type's short name, which is also its files' extension. The system's own table differs between machines."""
TYPES = {name: media_type for media_type, name in FORMATS.items()} | {"jpg": "image/jpeg", "htm": "text/html"}
_ALIASES = {"image/jpg": "image/jpeg", "audio/mp3": "audio/mpeg", "audio/m4a": "audio/mp4", "audio/x-m4a": "audio/mp4"}
_ALIASES |= {"audio/x-wav": "audio/wav", "audio/wave": "audio/wav", "audio/x-flac": "audio/flac"}
_SIGNATURES = (
    rb"(?s)(?P<png>\x89PNG)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)|(?P<pdf>%PDF-)"
    rb"|(?P<tiff>II\*\0|MM\0\*)|(?P<bmp>BM....\0\0\0\0)|(?P<heic>....ftyphei[cx])|(?P<m4a>....ftypM4A )"
    rb"|(?P<wav>RIFF....WAVE)|(?P<mp3>ID3[\2-\4]|\xff[\xe3\xf2\xf3\xfa\xfb])|(?P<flac>fLaC[\0\x80])|(?P<ogg>OggS\0)"
)


def type_of_bytes(data: bytes) -> str | None:
    signature = re.match(_SIGNATURES, bytes(data[:16]))
    return TYPES[str(signature.lastgroup)] if signature else None


def type_of_name(name: str) -> str | None:
    return TYPES.get(os.path.splitext(name)[1][1:].lower())


def true_type(media: Media) -> str:
    """The bytes decide. Where they do not tell, the label does, in its usual spelling."""
    label = media.media_type.partition(";")[0].strip().lower()
    return type_of_bytes(media.data) or _ALIASES.get(label, label)


class Media(Struct, frozen=True):
    data: bytes
    media_type: str
    name: str | None = None
    url: str | None = None
    """Where the vendor fetches it. `data` is then empty."""
    _usual_type: ClassVar[str] = "application/pdf"

    @classmethod
    def from_file(cls, path: str | os.PathLike[str], media_type: str | None = None) -> Self:
        """The type is read from the bytes, else from the file's name. Only a document keeps that name."""
        name = os.path.basename(path)
        try:
            with open(path, "rb") as file:
                data = file.read()
        except OSError as error:
            raise InvalidRequest(f"cannot read {os.fspath(path)}: {error.strerror}") from error
        except ValueError:
            raise InvalidRequest(f"cannot read {os.fspath(path)!r}: no file can have that name") from None
        if not data:
            raise InvalidRequest(f"{os.fspath(path)} is empty")
        if not media_type:
            if not (found := media_in(data, name)):
                raise InvalidRequest(f"the media type of {name} is not known from its bytes or its name")
            media_type = found.media_type
        return cls(data, media_type, name if issubclass(cls, Document) else None)

    @classmethod
    def from_url(cls, url: str, media_type: str | None = None) -> Self:
        """The URL goes to the vendor, and is never fetched here. A data: URL gives its bytes."""
        if inline := re.match(r"(?i)data:([^;,]*+)[^,]*;base64,", url):
            try:
                return cls(a2b_base64("".join(url[inline.end() :].split()), strict_mode=True), media_type or inline[1])
            except ValueError:
                raise InvalidRequest("a data: URL does not hold valid base64") from None
        return cls(b"", media_type or type_of_name(re.split("[?#]", url)[0]) or cls._usual_type, url=url)

    def __repr__(self) -> str:
        """A URL may be signed, so it is not shown."""
        source = "by URL" if self.url else f"{len(self.data)} bytes"
        return f"{type(self).__name__}(<{source}>, {self.media_type!r})"


class Image(Media, frozen=True):
    _usual_type: ClassVar[str] = "image/jpeg"


class Document(Media, frozen=True):
    """A PDF, a text file, or any other file that the vendor reads."""


class Audio(Media, frozen=True):
    _usual_type: ClassVar[str] = "audio/mpeg"


def media_in(data: bytes, path: str) -> Media | None:
    """What a file holds, by its bytes, else by its name. Any other file with no NUL in it is text."""
    if not (media_type := type_of_bytes(data) or type_of_name(path) or (b"\0" not in data and "text/plain")):
        return None
    if media_type.startswith(("image/", "audio/")):
        return (Image if media_type.startswith("image/") else Audio)(data, media_type)
    return Document(data, media_type, os.path.basename(path))
