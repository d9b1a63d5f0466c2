"""Finds the model in a URL's path."""

import posixpath
import re

from llmvendor.lowering.definition import Definition

_AROUND_HOLE = re.compile(r"(/[^/]+/)%model%(.*)")


def _as_served(path: str) -> str:
    """A server resolves each .. before it reads the model."""
    return posixpath.normpath(path)


def after_marker(path: str, vendor: Definition) -> str:
    """The segment that follows the vendor's `modelafter`, still escaped."""
    marker = vendor.request.get("modelafter")
    return _as_served(path).partition(marker)[2].partition("/")[0] if marker else ""


def model_in_path(path: str, vendor: Definition) -> str:
    """The model that the vendor would read: after its marker, or where its shipped endpoint has %model%."""
    from urllib.parse import unquote  # Most runs of lint need nothing of urllib, which takes 3 ms to import.

    if vendor.request.get("modelafter"):
        return unquote(after_marker(path, vendor))
    usual = vendor.endpoint
    if not (usual and usual.source.shipped and (around := _AROUND_HOLE.search(usual.get("endpoint")))):
        return ""
    before, after = around.groups()
    path = _as_served(path)
    rest = path.rpartition(before)[2] if before in path else ""
    if not after:
        return unquote(rest)
    # A name may hold the sign that ends it, and a stream's URL has another action after that sign.
    return unquote(rest.rpartition(after)[0] or rest.rpartition(after[0])[0] or rest.partition("/")[0])
