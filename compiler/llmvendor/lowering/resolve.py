"""Resolves one <llm> or <llmvendor> element to all that the rules check and that a plan is built from."""

from __future__ import annotations

from functools import cached_property

from msgspec import Struct

from llmvendor.descriptor import secrets
from llmvendor.descriptor.document import Document
from llmvendor.descriptor.placeholders import Scope, placeholders, substitute
from llmvendor.descriptor.structure import MISSING_PART, check_structure
from llmvendor.descriptor.tree import Element
from llmvendor.diagnostics.findings import Findings
from llmvendor.lowering.body import Body, build_body
from llmvendor.lowering.definition import Definition
from llmvendor.lowering.inherit import base_of, own_layers
from llmvendor.lowering.layer import apply_layer
from llmvendor.lowering.models import KnownModel, know_models, pin_model
from llmvendor.lowering.prices import pin_prices
from llmvendor.lowering.reading import Reading
from llmvendor.lowering.reuse import apply_shared_layer, is_free_of_secrets
from llmvendor.lowering.shipped import fits
from llmvendor.lowering.url import Url, split_url
from llmvendor.plan.models import Model


class Resolved(Struct, dict=True):
    llm: Element | None
    """None for a vendor file on its own."""
    layers: list[Element]
    base: Definition
    vendor: Definition
    reading: Reading
    url: Url | None
    body: Body | None
    models: dict[str, Model]
    on_vendor_host: bool
    """The endpoint is one of the vendor's own, so what we know of the vendor is certain to apply."""
    holds_key: bool
    """A key is written in the descriptor, which was reported."""
    known: dict[str, KnownModel]
    """All that is known of each listed model, of which `models` has what a plan pins."""

    @property
    def findings(self) -> Findings:
        return self.reading.findings

    @cached_property
    def elements(self) -> list[Element]:
        """Every element that the user wrote for this connection."""
        return [element for top in (*self.layers[:-1], self.llm or self.layers[-1]) for element in top.walk()]

    @property
    def intact(self) -> bool:
        """So far. Reading <billing> may yet find a flaw."""
        return all(element.intact for element in self.elements)

    def lost(self, *names: str) -> bool:
        """Whether an attribute or element with one of these names was rejected or is unreadable, in any layer."""
        return bool(self._flawed) and any(
            each.lost(*names) or (each.unreadable and each.name in names) for each in self._flawed
        )

    @cached_property
    def _flawed(self) -> list[Element]:
        return [element for element in self.elements if not element.intact]

    def setting(self, attribute: str) -> str:
        return self.llm.get(attribute) if self.llm else ""

    def value_of(self, element: Element, attribute: str) -> str:
        """Shipped files are shared between descriptors, so their variables are filled in only here."""
        return _value_of(element, attribute, self.vendor, self.reading.scope)


def _value_of(element: Element, attribute: str, vendor: Definition, scope: Scope) -> str:
    value = element.get(attribute)
    return (
        substitute(value, scope.with_defaults(vendor.variables)) if element.source.shipped and "%" in value else value
    )


def resolve(root: Element, scope: Scope, document: Document, findings: Findings, standalone: bool) -> Resolved | None:
    scope = check_structure(root, "llmvendor" if standalone else "llm", scope, findings, standalone)
    holds_key = secrets.check(root, findings)
    element = root if standalone else root.find("llmvendor")
    if element is None:
        return None
    reading = Reading(scope, findings)
    layers = own_layers(element, document, reading, standalone)
    if not layers or not (base := base_of(layers, reading)):
        return None
    vendor = base
    for layer in layers[:-1]:
        holds_key |= not is_free_of_secrets(layer) and secrets.check(layer, findings)
        vendor = apply_shared_layer(vendor, layer, reading)
    vendor = apply_layer(vendor, element, reading)
    url = None if any(layer.lost("endpoint") for layer in layers) else _url(vendor, element, reading, standalone)
    on_vendor_host = bool(url and url.host and vendor.endpoint) and (
        (vendor.endpoint is base.endpoint)
        or any(fits(url.host if url else "", host) for host in vendor.listed("hosts"))
    )
    body = build_body(vendor, vendor.template.tree) if vendor.template else None
    known = know_models(vendor, layers, on_vendor_host)
    listed = {model.get("name"): model for model in (vendor.models.children if vendor.models else ())}
    models = {name: pin_model(known[name], pin_prices(model, vendor, url)) for name, model in listed.items()}
    llm = None if standalone else root
    return Resolved(llm, layers, base, vendor, reading, url, body, models, on_vendor_host, holds_key, known)


def _url(vendor: Definition, element: Element, reading: Reading, standalone: bool) -> Url | None:
    if not vendor.endpoint:
        return None
    text = _value_of(vendor.endpoint, "endpoint", vendor, reading.scope)
    unset = [found[1] for found in placeholders(text, reading.scope, ()) if found[1] not in ("model", "apikey")]
    if unset and not standalone:
        span = (
            element.value_span("extends") if vendor.endpoint.source.shipped else vendor.endpoint.value_span("endpoint")
        )
        help = f'give the whole endpoint, or add <variable name="{unset[0]}" value="…"/>'
        reading.findings.add(MISSING_PART, span, f"the endpoint needs the variable {unset[0]}", help)
    return None if unset else split_url(text)
