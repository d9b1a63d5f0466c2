"""What connections must agree on, in one document or in several: their names and their budgets."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from llmvendor.descriptor.tree import Element
from llmvendor.diagnostics.findings import Findings
from llmvendor.lint.project_rules import BUDGET_MISMATCH, DUPLICATE_NAME
from llmvendor.lowering.resolve import Resolved
from llmvendor.lowering.route import ResolvedRoute

Claim = tuple[str, str]
"""The attribute that claims something, name or budget, and its value."""


class Declared(Struct, frozen=True):
    """As much of a connection as others can clash with."""

    name: str
    document: str
    file: str
    offset: int
    line: int
    content: str
    """Of an included connection, with its variables filled in. Two documents may include it alike."""
    budget: str
    ceiling: float
    period: str

    def claims(self) -> Iterator[Claim]:
        yield "name", self.name.lower()
        if self.budget:
            yield "budget", self.budget

    def clashes(self, claim: Claim, first: Declared) -> bool:
        if claim[0] == "budget":
            return (self.ceiling, self.period) != (first.ceiling, first.period)
        return not self.is_at(first) or self.content != first.content

    def is_at(self, other: Declared) -> bool:
        same_file = self.file == other.file or os.path.realpath(self.file) == os.path.realpath(other.file)
        return same_file and self.offset == other.offset


Clashes = Mapping[Claim, Declared]
"""The connections of earlier files that a document's own clash with."""


def clashes_of(connections: Iterable[Declared], earlier: dict[Claim, Declared]) -> Clashes:
    """Also adds the connections to `earlier`."""
    clashes = {}
    for connection in connections:
        for claim in connection.claims():
            first = earlier.setdefault(claim, connection)
            if first.document != connection.document and connection.clashes(claim, first):
                clashes[claim] = first
    return clashes


def check(
    connections: Iterable[Resolved | ResolvedRoute], document: str, clashes: Clashes, findings: Findings
) -> list[Declared]:
    earlier, declared = dict(clashes), []
    for connection in connections:
        assert connection.llm
        declared.append(own := _declared(connection, connection.llm, document))
        for claim in own.claims():
            first = earlier.setdefault(claim, own)
            if first is not own and own.clashes(claim, first):
                report = _report_budget if claim[0] == "budget" else _report_name
                report(connection.llm, own, first, findings)
    return declared


def _declared(connection: Resolved | ResolvedRoute, llm: Element, document: str) -> Declared:
    source, content = llm.source, ""
    if source.label != document:
        body = connection.body.tree if isinstance(connection, Resolved) and connection.body else None
        url = connection.url.text if isinstance(connection, Resolved) and connection.url else None
        elements = connection.elements if isinstance(connection, Resolved) else llm.walk()
        content = repr([url, body, *(element.attributes for element in elements)])
    ceiling = llm.number("costceiling") or 0
    budget = llm.get("budget") if ceiling and not llm.lost("costperiod") else ""
    line, period = source.position(llm.start)[0], llm.get("costperiod", "total")
    return Declared(llm.get("name"), document, source.label, llm.start, line, content, budget, ceiling, period)


def _report_name(llm: Element, own: Declared, first: Declared, findings: Findings) -> None:
    message = f"there is already a connection named {first.name}, at {first.file}:{first.line}"
    help = "rename one, or compile them to separate folders"
    if own.is_at(first):
        message = f"{first.document} and {own.document} both include {own.name}, with different variables"
        help = "put a variable in its name, or compile them to separate folders"
    findings.add(DUPLICATE_NAME, llm.value_span("name"), message, help)


def _report_budget(llm: Element, own: Declared, first: Declared, findings: Findings) -> None:
    attribute, ours, theirs = "costperiod", own.period, first.period
    if own.ceiling != first.ceiling:
        attribute, ours, theirs = "costceiling", f"{own.ceiling:.12g}", f"{first.ceiling:.12g}"
    other = f"in {first.document}" if own.is_at(first) else f"for {first.name}, at {first.file}:{first.line}"
    message = f"the budget {own.budget} has the {attribute} {ours} here, and {theirs} {other}"
    span = llm.value_span(attribute if attribute in llm.attributes else "budget")
    findings.add(BUDGET_MISMATCH, span, message, f"give them one {attribute}, or separate budgets")
