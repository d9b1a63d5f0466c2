"""Resolves and checks the connections of one document."""

from __future__ import annotations

from collections.abc import Iterable

from llmvendor.descriptor.document import Document
from llmvendor.descriptor.structure import DUPLICATE
from llmvendor.descriptor.tree import Element
from llmvendor.diagnostics.findings import Findings
from llmvendor.lint.checks import run_checks
from llmvendor.lint.checks.call import CallCheck
from llmvendor.lint.checks.route import check as check_route
from llmvendor.lint.suppress import Policies
from llmvendor.lowering.resolve import Resolved, resolve
from llmvendor.lowering.route import ResolvedRoute, RouteResolver


def check_policies(connections: Iterable[Resolved | ResolvedRoute], policies: Policies, findings: Findings) -> None:
    for connection in connections:
        if connection.llm and (files := policies(connection.llm.source)):
            from llmvendor.lint import policy

            if isinstance(connection, Resolved):
                policy.check_connection(connection, files)
            else:
                policy.check_route(connection, files, policies, findings)


def check_document(document: Document, findings: Findings, connections: dict[str, Resolved | ResolvedRoute]) -> bool:
    top = document.read()
    if len(top) == 1 and top[0].name.lower() == "llmvendor":
        if resolved := resolve(top[0], document.scope(), document, findings, standalone=True):
            run_checks(resolved)
        return True
    taken: dict[str, str] = {}
    vendors: dict[str, Resolved] = {}
    routes: dict[str, Element] = {}
    calls: dict[str, CallCheck] = {}
    for element, scope in document.connections:
        if resolved := resolve(element, scope, document, findings, standalone=False):
            calls.setdefault(element.get("name"), run_checks(resolved))
        # Plan files whose names differ only in case are one file on macOS and Windows.
        if (name := element.get("name")).lower() in taken:
            message = f"there is already a connection named {taken[name.lower()]}"
            findings.add(DUPLICATE, element.value_span("name"), message, "give each connection a name of its own")
        elif name:
            taken[name.lower()] = name
            if resolved:
                connections[name] = vendors[name] = resolved
            elif element.find("route") and not element.find("llmvendor"):
                routes[name] = element
    resolver = RouteResolver(routes, vendors, list(taken.values()), findings)
    for name in routes:
        connections[name] = route = resolver.resolve(name)
        check_route(route, calls, findings)
    return bool(document.connections)
