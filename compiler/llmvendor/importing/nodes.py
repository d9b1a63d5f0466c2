"""Reads YAML into a tree in which every value knows its line."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any

import yaml

from llmvendor.diagnostics.source import LINE_END, MAX_FILE_BYTES, Source
from llmvendor.errors import ConfigError
from llmvendor.support.files import read_up_to

MAX_VALUES = 200_000
MAX_DEPTH = 50
MAX_FILES = 200
_TAG = "tag:yaml.org,2002:"
_TYPED = {f"{_TAG}{name}" for name in ("null", "bool", "int", "float")}
_PLAIN = {None, "!", *_TYPED, *(f"{_TAG}{name}" for name in ("str", "map", "seq"))}
_INDENT = re.compile(r"(?m)^[ \t]*(?:-[ \t]+)?")


class Node:
    """A scalar has its `value` and its `text` as written. A mapping has `fields`, and a list has `items`."""

    def __init__(self, file: str, line: int) -> None:
        self.file, self.line = file, line
        self.value: Any = None
        self.text = ""
        self.fields: dict[str, Node] | None = None
        self.items: list[Node] | None = None
        self.parent: Node | None = None
        self.key: str | int = ""
        self.copy_of: Node | None = None
        """What an alias copied it from, which may be a copy too."""
        self.origin = self
        """The first in that line of copies."""

    def get(self, *keys: str) -> Node | None:
        """The first of these fields that is neither null nor empty."""
        fields = self.fields or {}
        for key in keys:
            if (node := fields.get(key)) and (node.value not in (None, "") or not node.is_scalar):
                return node
        return None

    @property
    def is_scalar(self) -> bool:
        return self.fields is None and self.items is None

    @property
    def children(self) -> list[Node]:
        return self.items or list((self.fields or {}).values())

    @property
    def steps(self) -> list[str | int]:
        return [*self.parent.steps, self.key] if self.parent else []

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()

    def plain(self) -> Any:
        if self.fields is not None:
            return {key: child.plain() for key, child in self.fields.items()}
        return self.value if self.items is None else [child.plain() for child in self.items]

    def adopt(self, key: str | int, child: Node) -> Node:
        child.parent, child.key = self, key
        return child


class NotAConfig(ConfigError):
    def __init__(self, file: str, line: int, message: str) -> None:
        super().__init__(f"{file}:{line}: {message}")


class Reader:
    """Reads one config and the files that it includes, under one limit on their size once aliases are expanded."""

    def __init__(self) -> None:
        self.replaced: list[tuple[Node, Node]] = []
        """Each value that a later one of the same name hides, with that one."""
        self.overridden: list[Node] = []
        """Values that a merge (<<) offered and that were not taken."""
        self.tabbed: list[tuple[str, int]] = []
        self._values = self._characters = 0
        self._anchors: dict[str, Node] = {}
        self._file = ""

    def read(self, source: Source) -> Node:
        root = self._document(source)
        seen = {os.path.realpath(source.path or "")}
        pending = self._includes(root)
        while pending:
            entry = pending.pop(0)
            paths = [os.path.join(os.path.dirname(home), entry.text) for home in (entry.file, source.label)]
            path = next(filter(os.path.isfile, paths), None)
            if path is None:
                raise NotAConfig(entry.file, entry.line, "the included file was not found")
            if len(seen) > MAX_FILES:
                raise NotAConfig(entry.file, entry.line, f"more than {MAX_FILES} files are included")
            if os.path.realpath(path) not in seen:
                seen.add(os.path.realpath(path))
                try:
                    included = self._document(Source(path, read_up_to(path, MAX_FILE_BYTES), path))
                except OSError as error:
                    raise NotAConfig(entry.file, entry.line, f"cannot read it: {error.strerror}") from None
                pending += self._includes(included)
                self._extend(root, included)
        return root

    def _includes(self, top: Node) -> list[Node]:
        listed = (top.fields or {}).pop("include", None)
        entries = (listed.children or [listed]) if listed and (listed.children or listed.value) else []
        for entry in entries:
            if not isinstance(entry.value, str):
                raise NotAConfig(entry.file, entry.line, "include is a list of paths")
        return list(entries)

    def _extend(self, root: Node, included: Node) -> None:
        """An included list adds to the one before it, and any other value replaces it."""
        for key, node in (included.fields or {}).items():
            old = root.get(key)
            if old and old.items is not None and node.items is not None:
                old.items += [old.adopt(index, item) for index, item in enumerate(node.items)]
            else:
                self._put(root, key, node)

    def _put(self, mapping: Node, key: str, node: Node) -> None:
        assert mapping.fields is not None
        if key in mapping.fields:
            self.replaced.append((mapping.fields[key], node))
        mapping.fields[key] = mapping.adopt(key, node)

    def _document(self, source: Source) -> Node:
        self._file, text = source.label, LINE_END.sub("\n", source.text)
        if len(text) > MAX_FILE_BYTES // 4:
            raise NotAConfig(self._file, 1, f"the file is too large: over {MAX_FILE_BYTES >> 22} million characters")
        if source.undecodable is not None:  # A comment may be in any encoding.
            text = re.sub("(?m)(?<![^ \t\n])#[^\n\"']*\ufffd.*$", "", text)
            if "\ufffd" in text:
                raise NotAConfig(self._file, text.count("\n", 0, text.index("\ufffd")) + 1, "this is not UTF-8 text")
        fault = _syntax_fault(text)
        if fault and (tab := re.search(r"(?m)^[ -]*\t", text)):
            readings = (_untabbed(text, width) for width in (2, 4, 8))
            if mended := next((each for each in readings if not _syntax_fault(each)), None):
                self.tabbed.append((self._file, text.count("\n", 0, tab.start()) + 1))
                text, fault = mended, None
        if fault:
            raise NotAConfig(self._file, *fault)
        loader = yaml.CSafeLoader(text)
        documents = []
        while event := loader.get_event():
            if isinstance(event, yaml.NodeEvent):
                self._anchors = {}
                documents.append(self._node(loader, event, 0))
        first, *others = [each for each in documents if each.children or each.value] or [Node(self._file, 1)]
        if others:
            raise NotAConfig(self._file, others[0].line, "a config is one YAML document, and a second starts here")
        if first.fields is None and (first.items or first.value):
            raise NotAConfig(self._file, first.line, "this is not a LiteLLM config, which is a mapping with model_list")
        return first

    def _node(self, loader: Any, event: Any, depth: int) -> Node:
        node = Node(self._file, event.start_mark.line + 1)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise NotAConfig(node.file, node.line, "the alias names no anchor that ends before it")
            copy = self._copy(self._anchors[event.anchor], node, depth)
            copy.line = node.line
            return copy
        if event.tag not in _PLAIN:
            raise NotAConfig(node.file, node.line, "the value has a YAML tag that LiteLLM does not read")
        self._count(node, getattr(event, "value", ""), depth)
        if isinstance(event, yaml.ScalarEvent):
            node.text, node.value = event.value, _scalar(loader, event)
        elif isinstance(event, yaml.SequenceStartEvent):
            node.items = []
            while not isinstance(inner := loader.get_event(), yaml.SequenceEndEvent):
                node.items.append(node.adopt(len(node.items), self._node(loader, inner, depth + 1)))
        else:
            self._mapping(loader, node, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _mapping(self, loader: Any, node: Node, depth: int) -> None:
        node.fields = {}
        merged: list[Node] = []
        while not isinstance(event := loader.get_event(), yaml.MappingEndEvent):
            key = self._node(loader, event, depth)
            child = self._node(loader, loader.get_event(), depth)
            if not key.is_scalar:
                raise NotAConfig(key.file, key.line, "a key is not text; if this is a {{ template }}, render it first")
            if key.text == "<<":
                merged += [child] if child.items is None else child.items
            else:
                child.line = key.line
                self._put(node, key.text, child)
        for other in merged:
            if other.fields is None:
                raise NotAConfig(other.file, other.line, "<< merges only mappings")
            for name, child in other.fields.items():
                if node.fields.setdefault(name, node.adopt(name, child)) is not child:
                    self.overridden.append(child)

    def _copy(self, original: Node, alias: Node, depth: int) -> Node:
        self._count(alias, f"{original.key}{original.text}", depth)
        node = Node(original.file, original.line)
        node.value, node.text, node.origin, node.copy_of = original.value, original.text, original.origin, original
        children = [node.adopt(child.key, self._copy(child, alias, depth + 1)) for child in original.children]
        if original.fields is not None:
            node.fields = dict(zip(original.fields, children, strict=True))
        elif original.items is not None:
            node.items = children
        return node

    def _count(self, at: Node, text: str, depth: int) -> None:
        self._values += 1
        self._characters += len(text)
        if self._values > MAX_VALUES or self._characters > MAX_FILE_BYTES:
            limit = f"{MAX_VALUES} values or {MAX_FILE_BYTES >> 20} million characters"
            raise NotAConfig(at.file, at.line, f"the config is too large: with its aliases expanded, over {limit}")
        if depth > MAX_DEPTH:
            raise NotAConfig(at.file, at.line, f"the config nests more than {MAX_DEPTH} deep")


def _scalar(loader: Any, event: Any) -> Any:
    """A date, such as an API version, stays text."""
    tag = event.tag or loader.resolve(yaml.ScalarNode, event.value, event.implicit)
    if tag not in _TYPED or len(event.value) > 100:
        return event.value
    try:
        return loader.yaml_constructors[tag](loader, yaml.ScalarNode(tag, event.value))
    except (ValueError, LookupError):
        return event.value


def _untabbed(text: str, width: int) -> str:
    return _INDENT.sub(lambda indent: indent[0].expandtabs(width), text)


def _syntax_fault(text: str) -> tuple[int, str] | None:
    """The parser's words never quote the file. It stops where the reader's own limits will refuse the text."""
    depth = 0
    try:
        for count, event in enumerate(yaml.parse(text, yaml.CSafeLoader)):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if event.start_mark and (depth > MAX_DEPTH + 1 or count > 3 * MAX_VALUES):
                return event.start_mark.line + 1, "the config is too large, or nests too deep"
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        return mark.line + 1 if mark else 1, f"this is not YAML: {error.problem} {error.context or ''}".strip()
    except yaml.reader.ReaderError as error:
        return text.encode()[: error.position].count(b"\n") + 1, f"this is not YAML: {error.reason}"
    return None
