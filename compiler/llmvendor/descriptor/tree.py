"""XML elements that can say where any character of a name or value is in the file."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from llmvendor.diagnostics.source import Source, Span

ATTRIBUTE = re.compile(r"""\s*([^\s=<>/"']+)\s*=\s*("[^"]*"|'[^']*')""")
_TAG_NAME = re.compile(r"[^\s/>]*")
_REFERENCE = r"&(?:#\w+|lt|gt|amp|quot|apos);|\r\n"
_IN_ATTRIBUTE = re.compile(_REFERENCE)
_IN_TEXT = re.compile(rf"<!\[CDATA\[|<!--.*?-->|<\?.*?\?>|{_REFERENCE}", re.DOTALL)
_IN_CDATA = re.compile(r"\]\]>|\r\n")


class Element:
    """The grammar check trims values, fills in variables and mends names; `written` keeps what the file has.

    So that one mistake gives one diagnostic, ask `lost` before saying that something is missing from an element, and
    `unreadable` before judging its path or JSON.
    """

    __slots__ = (
        "_map", "_rejected", "attributes", "children", "end", "name", "source", "start", "text", "unreadable", "written"
    )  # fmt: skip

    def __init__(self, name: str, attributes: dict[str, str], source: Source, start: int) -> None:
        self.name, self.attributes, self.source, self.start = name, attributes, source, start
        self.end = start
        """Where the end tag starts, or just after an empty element."""
        self.children: list[Element] = []
        self.text = ""
        self.written: dict[str, tuple[str, str]] = {}
        """For each attribute that was changed: its name and value before."""
        self.unreadable = False
        """A path or the JSON in it has a mistake, which was reported."""
        self._rejected: frozenset[str] = frozenset()
        self._map: tuple[list[int], list[int]] | None = None

    def copy(self) -> Element:
        """Of an element as it was parsed, for a check that will change it."""
        copy = Element(self.name, self.attributes.copy(), self.source, self.start)
        copy.end, copy.text, copy.children = self.end, self.text, [child.copy() for child in self.children]
        return copy

    def reject(self, *names: str) -> None:
        """Notes attributes or children that were reported and cannot be used, or that a wrong name may have meant."""
        self._rejected = self._rejected.union(names)

    def lost(self, *names: str) -> bool:
        """Whether an attribute or child with one of these names was rejected."""
        return not self._rejected.isdisjoint(names)

    @property
    def intact(self) -> bool:
        """Nothing of this element was rejected or is unreadable. Its children answer for themselves."""
        return not (self._rejected or self.unreadable)

    def get(self, attribute: str, default: str = "") -> str:
        return self.attributes.get(attribute, default)

    def flag(self, attribute: str, default: bool = False) -> bool:
        return self.attributes[attribute] in ("true", "1") if attribute in self.attributes else default

    def number(self, attribute: str) -> float | None:
        return float(text) if (text := self.get(attribute)) else None

    def words(self, attribute: str) -> tuple[str, ...]:
        return tuple(self.get(attribute).split())

    def all(self, name: str) -> list[Element]:
        return [child for child in self.children if child.name == name]

    def find(self, name: str) -> Element | None:
        for child in self.children:
            if child.name == name:
                return child
        return None

    def walk(self) -> list[Element]:
        """It and all that is inside, in the order of the file."""
        found = [self]
        for child in self.children:
            found += child.walk() if child.children else (child,)
        return found

    def span(self) -> Span:
        """The name in the start tag."""
        return self._name_at(self.start + 1)

    def closing_span(self) -> Span | None:
        """The name in the end tag."""
        return None if self.source.text[self.content_start() - 2] == "/" else self._name_at(self.end + 2)

    def outer_span(self) -> Span:
        closing = self.closing_span()
        return Span(self.source, self.start, self.source.text.index(">", closing.end) + 1 if closing else self.end)

    def _name_at(self, start: int) -> Span:
        name = _TAG_NAME.match(self.source.text, start)
        return Span(self.source, start, name.end() if name else start)

    def attribute_matches(self, text: str | None = None) -> Iterator[re.Match[str]]:
        """In the file's text, or in a mended copy of it."""
        position = self.span().end
        while found := ATTRIBUTE.match(text or self.source.text, position):
            yield found
            position = found.end()

    def content_start(self) -> int:
        position = max((found.end() for found in self.attribute_matches()), default=self.start)
        return self.source.text.index(">", position) + 1

    def _attribute(self, attribute: str) -> re.Match[str] | None:
        name = self.written.get(attribute, (attribute,))[0]
        return next((found for found in self.attribute_matches() if found[1] == name), None)

    def name_span(self, attribute: str) -> Span:
        found = self._attribute(attribute)
        return Span(self.source, *found.span(1)) if found else self.span()

    def value_span(self, attribute: str, start: int = 0, end: int | None = None) -> Span:
        """Part of an attribute's value, counted in the value as `get` returns it."""
        if not (found := self._attribute(attribute)):
            return self.span()
        first, last = found.start(2) + 1, found.end(2) - 1
        value = self.get(attribute)
        before = self.written.get(attribute, ("", value))[1]
        if before.strip().lower() != value.lower():
            return Span(self.source, first, last, exact=attribute not in self.attributes and "%" not in before)
        blanks = len(before) - len(before.lstrip())
        offsets = _offsets(self.source.text, first, last, _IN_ATTRIBUTE)
        return self._mapped(offsets, blanks + start, blanks + (len(value) if end is None else end))

    def text_span(self, start: int | None = None, end: int | None = None) -> Span:
        """Part of the text; by default all but the blanks around it."""
        if not self.text.strip() or self.children:
            return Span(self.source, self.start + 1, self.span().end, exact=False)
        if self._map is None:
            self._map = _offsets(self.source.text, self.content_start(), self.end, _IN_TEXT)
        start = len(self.text) - len(self.text.lstrip()) if start is None else start
        return self._mapped(self._map, start, len(self.text.rstrip()) if end is None else end)

    def _mapped(self, offsets: tuple[list[int], list[int]], start: int, end: int) -> Span:
        in_value, in_file = offsets

        def locate(index: int) -> int:
            run = bisect_right(in_value, index) - 1
            return in_file[run] + index - in_value[run]

        if end <= start:
            return Span(self.source, locate(start), locate(start))
        last = locate(end - 1)
        reference = _IN_ATTRIBUTE.match(self.source.text, last) if end in in_value else None
        return Span(self.source, locate(start), reference.end() if reference else last + 1)


def _offsets(text: str, start: int, end: int, markup: re.Pattern[str]) -> tuple[list[int], list[int]]:
    """Where each run of plain characters starts, in the value and in the file."""
    in_value, in_file, pattern = [0], [start], markup
    while found := pattern.search(text, in_file[-1], end):
        in_value.append(in_value[-1] + found.start() - in_file[-1] + (found[0][0] in "&\r"))
        in_file.append(found.end())
        pattern = {"<![CDATA[": _IN_CDATA, "]]>": markup}.get(found[0], pattern)
    return in_value, in_file
