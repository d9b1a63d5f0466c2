"""Finds the connections of a file, following its includes and collecting its variables."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Mapping

from llmvendor.descriptor import secrets
from llmvendor.descriptor.placeholders import PLACEHOLDER, RESERVED, Scope, placeholders, report_unknown, substitute
from llmvendor.descriptor.shared_files import SharedFiles
from llmvendor.descriptor.structure import BAD_VALUE, UNKNOWN_NAME
from llmvendor.descriptor.tree import Element
from llmvendor.descriptor.xml import TOO_LARGE, parse
from llmvendor.diagnostics.findings import Findings
from llmvendor.diagnostics.masking import KEY_SHAPE
from llmvendor.diagnostics.rule import Rule
from llmvendor.diagnostics.source import MAX_FILE_BYTES, Source, Span
from llmvendor.support.spelling import closest

MAX_FILE_DEPTH = 16
MAX_FILES = 10_000
MAX_TOTAL_CHARACTERS = 64 << 20

FILE_REFERENCE = Rule(
    "file-reference",
    "error",
    """An <include> or an extends names a shipped vendor, or an XML file inside the project: the enclosing
    repository, else the descriptor's folder. --root widens that. Files cannot refer to each other in a circle.""",
    '<llmvendor extends="«grog¦groq»"/>',
)
_LOOKS_LIKE_XML = re.compile(r"\s*<(?:\?xml|!--|!DOCTYPE|[A-Za-z_][\w:.-]*[\s/>])")


def _has_connection(top: list[Element]) -> bool:
    inside = (element for each in top if each.name != "llmvendor" for element in each.walk())
    return any(element.name.lower().rpartition(":")[2] == "llm" for element in inside)


class Document:
    def __init__(
        self,
        source: Source,
        variables: Mapping[str, str],
        shared: SharedFiles,
        findings: Findings,
        edited: Mapping[str, Source],
    ) -> None:
        """`edited` stands in for included files, by path, that have changes which are not yet saved."""
        self._edited = edited
        self.source, self._given, self._shared, self._findings = source, variables, shared, findings
        self.connections: list[tuple[Element, Scope]] = []
        self.elements: dict[Source, list[Element]] = {}
        """The top-level elements of each file that was read."""
        self.included: set[str] = set()
        """The files that are checked as part of this one, and so need no check of their own."""
        self.complete = True
        """False if a file could not be read."""
        self.unfilled: set[str] = set()
        """The placeholders that nothing fills in."""
        self._defined: dict[str, list[tuple[int, str, Element]]] = {}
        self._order = self._files = self._characters = 0

    def read(self) -> list[Element]:
        for name in sorted(self._given.keys() & set(RESERVED)):
            self._reserved(name, Span(self.source, 0, 0))
        top = self._parse(self.source, self.source.label.lower().endswith(".inc"))
        if not (len(top) == 1 and top[0].name.lower() == "llmvendor"):
            self._collect(top, ())
        return top

    def _parse(self, source: Source, fragment: bool) -> list[Element]:
        top = None
        if len(source.text) > MAX_FILE_BYTES:
            message = f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MiB"
            self._findings.add(TOO_LARGE, Span(Source(source.label, ""), 0, 0), message, "split it")
        else:
            top = parse(source, self._findings, fragment)
        self.complete = self.complete and top is not None
        self.elements[source] = top or []
        return top or []

    def _collect(self, elements: list[Element], chain: tuple[str, ...]) -> None:
        for element in elements:
            self._order += 1
            prefix, _, name = element.name.lower().rpartition(":")
            name = f"{prefix}:{name}" if prefix and name != "llm" else name
            if name == "llm" or (element.find("llmvendor") and closest(name, ["llm"], 0.6)):
                connection = element if element.source is self.source else element.copy()
                for inner in connection.walk() if prefix and name == "llm" else ():
                    inner.name = inner.name.rpartition(":")[2]
                self.connections.append((connection, self.scope()))
            elif name == "variable" and "name" in element.attributes and "value" in element.attributes:
                self._define(element)
            elif name == "include" and "file" in element.attributes:
                self._include(element, chain)
            elif name == "llmvendor":
                message = "<llmvendor> is outside any <llm>"
                self._findings.add(UNKNOWN_NAME, element.span(), message, 'put it inside <llm name="…">')
            else:
                self._collect(element.children, chain)

    def scope(self) -> Scope:
        """A name means its latest definition before this point, else its first."""
        order = self._order

        def lookup(name: str) -> str | None:
            if name in RESERVED:
                return None
            if (value := self._given.get(name)) is not None:
                return value
            if not (definitions := self._defined.get(name)):
                return None
            _, value, element = definitions[max(0, bisect_right(definitions, order, key=lambda each: each[0]) - 1)]
            if key := KEY_SHAPE.search(element.get("value")):
                secrets.report(
                    element.value_span("value", *key.span()), key[0], f"%{name}% holds a key", self._findings
                )
            return value

        return Scope(lookup, lambda: [*self._given, *self._defined], self.unfilled)

    def _define(self, element: Element) -> None:
        name, value = element.get("name").strip(), element.get("value")
        if name in RESERVED:
            self._reserved(name, element.value_span("name"))
            return
        try:
            value = substitute(value, self.scope()) if PLACEHOLDER.search(value) else value
            self._count(len(value))
        except OverflowError as error:
            self._findings.add(TOO_LARGE, element.value_span("value"), str(error), "shorten the variables")
            value = ""
        self._defined.setdefault(name, []).append((self._order, value, element))

    def _reserved(self, name: str, span: Span) -> None:
        message = f"a variable cannot be named {name}: that name is reserved for the placeholder"
        self._findings.add(BAD_VALUE, span, message, "choose another name")

    def _count(self, characters: int) -> None:
        self._characters += characters
        if self._characters > MAX_TOTAL_CHARACTERS:
            raise OverflowError(f"files and variables add up to more than {MAX_TOTAL_CHARACTERS >> 20} MiB")

    def _include(self, element: Element, chain: tuple[str, ...]) -> None:
        written, scope = element.get("file"), self.scope()
        for found in placeholders(written, scope, ()):
            if scope.lookup(found[1]) is None:
                report_unknown(found[1], element.value_span("file", *found.span()), scope, (), self._findings)
                self.complete = False
                return
        if opened := self.open(element, "file", scope, chain):
            self._collect(opened[1], (*chain, opened[0]))

    def open(
        self, element: Element, attribute: str, scope: Scope, chain: tuple[str, ...]
    ) -> tuple[str, list[Element]] | None:
        """Reads the file that an attribute names. Its elements may be shared, so copy one before changing it.

        Nothing of a file that is not XML is ever shown.
        """
        name, rule, help = element.get(attribute).strip(), FILE_REFERENCE, "name an XML file, relative to this one"
        try:
            name = substitute(name, scope).replace("\\", "/")
            path = os.path.normpath(os.path.join(os.path.dirname(element.source.path or ""), name))
            real = self._shared.real_path(path)
            self._files += 1
            if not self._shared.is_in_project(real, os.path.dirname(self.source.path or "")):
                problem, help = "is outside the project", "move the file, or widen the project with --root"
            elif real in chain or real == self._shared.real_path(self.source.path or ""):
                problem, help = "refers back to itself, in a cycle", "remove one of the references"
            elif len(chain) >= MAX_FILE_DEPTH or self._files > MAX_FILES:
                raise OverflowError(f"files nest more than {MAX_FILE_DEPTH} deep, or number more than {MAX_FILES}")
            elif not os.path.isfile(real):
                problem = "was not found"
            else:
                edited = self._edited.get(path)
                source, top = (edited, None) if edited else self._shared.read(path, real)
                self._count(len(source.text))
                if top:
                    self.elements[source] = top
                    return self._opened(real, top, attribute)
                if _LOOKS_LIKE_XML.match(source.text) and (
                    path.lower().endswith((".xml", ".inc")) or parse(source, Findings(), True)
                ):
                    return self._opened(real, self._parse(source, True), attribute)
                if not source.text.strip():
                    return real, []
                problem = "is not an XML file"
        except OverflowError as error:
            rule, problem, help = TOO_LARGE, f"is one file too many: {error}", "use fewer files"
        except (OSError, ValueError) as error:
            problem = f"cannot be read ({getattr(error, 'strerror', None) or error})"
        self._findings.add(rule, element.value_span(attribute), f"{name} {problem}", help)
        self.complete = False
        return None

    def _opened(self, path: str, top: list[Element], attribute: str) -> tuple[str, list[Element]]:
        """An extends takes only the <llmvendor>, so an <llm> around that is still to be checked in its own file."""
        if attribute != "extends" or not _has_connection(top):
            self.included.add(path)
        return path, top
