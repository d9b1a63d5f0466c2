"""Tells our plans from other programs' files that are named like them, such as Terraform's."""

import re
from collections.abc import Collection
from typing import Any

from llmvendor.plan.choosing import plan_files
from llmvendor.support.files import text_of

_ARCHIVE = b"PK\x03\x04"
_OPENING = rb'\{\s*"format": \d+,\s*(?:"requires": \[[^]]*\],\s*)?"hash": "sha256:'


def is_foreign(path: str) -> bool:
    """Whether it is certainly not ours. What is only damaged may be."""
    data = _read(path)
    if (tree := _first_value(data)) and isinstance(tree, dict | list):
        return not _has_seal(tree) and not (isinstance(tree, dict) and {"format", "vendor"} <= tree.keys())
    return data.startswith(_ARCHIVE)


def own_plans(folder: str, but: Collection[str]) -> list[str]:
    """The files that we certainly wrote, in whatever release, even if they were cut short since."""
    contents = ((path, _read(path)) for path in plan_files(folder) if path not in but)
    return [path for path, data in contents if re.match(_OPENING, data) or _has_seal(_first_value(data))]


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def _first_value(data: bytes) -> Any:
    """A file may hold one JSON value on each line."""
    import json

    try:
        return json.JSONDecoder().raw_decode(text_of(data).lstrip())[0]
    except (ValueError, RecursionError):
        return None


def _has_seal(tree: Any) -> bool:
    return isinstance(tree, dict) and type(tree.get("format")) is int and str(tree.get("hash")).startswith("sha256:")
