"""Finds and parses a file once for all the descriptors that include or extend it."""

import os
from contextlib import suppress
from functools import cache, lru_cache

from llmvendor.descriptor.tree import Element
from llmvendor.descriptor.xml import parse
from llmvendor.diagnostics.findings import Findings, TooManyFindings
from llmvendor.diagnostics.source import MAX_FILE_BYTES, Source
from llmvendor.support.caching import cache_by_size
from llmvendor.support.files import read_up_to

_FILES_KEPT = 32
Parsed = tuple[Source, list[Element] | None]
"""A file with a mistake has no elements here."""


class SharedFiles:
    """For one run, in which the disk is taken not to change. `root` stands in for the root of every project."""

    def __init__(self, root: str | None) -> None:
        self._root = root
        self.real_path = cache(os.path.realpath)
        self.read = lru_cache(_FILES_KEPT)(_read)
        self._project_root = cache(_project_root)

    def is_in_project(self, real_path: str, folder: str) -> bool:
        """Whether a descriptor in the folder may refer to the file."""
        root = self.real_path(self._root) if self._root else self._project_root(folder)
        return (real_path + os.sep).startswith(os.path.join(root, ""))


def _project_root(folder: str) -> str:
    folder = current = os.path.realpath(folder)
    while not os.path.exists(os.path.join(current, ".git")):
        if current == (current := os.path.dirname(current)):
            return folder
    return current


def _read(path: str, real_path: str) -> Parsed:
    return _parsed(path, read_up_to(real_path, MAX_FILE_BYTES))


@cache_by_size
def _parsed(path: str, content: bytes) -> Parsed:
    source, findings = Source(path, content, path), Findings()
    with suppress(TooManyFindings):
        if len(content) <= MAX_FILE_BYTES and (top := parse(source, findings, True)) and not findings.found:
            return source, top
    return source, None
