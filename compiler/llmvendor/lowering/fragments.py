"""A vendor's request fragments, which most descriptors inherit unchanged."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from llmvendor.plan.request import Fragment

VENDORS_KEPT = 64
"""The size of a cache of what follows from a part of a definition that descriptors inherit."""


class Fragments(dict[str, tuple[Fragment, ...]]):
    """By kind. A layer that changes them makes new ones, so they can be the key of a cache."""

    def __init__(self, by_kind: Mapping[str, tuple[Fragment, ...]]) -> None:
        super().__init__(by_kind)
        self._trees: dict[str, Any] = {}

    __hash__ = object.__hash__  # type: ignore[assignment]

    def tree(self, kind: str) -> Any:
        """The JSON of the kind's last fragment, which is the one for any model. It is shared, so do not change it."""
        if kind not in self._trees:
            variants = self.get(kind)
            self._trees[kind] = variants[-1].json.tree() if variants and variants[-1].json else None
        return self._trees[kind]
