"""The grammar as objects, from xmlschema: for explaining a file that failed, for completion and for the reference.

xmlschema takes a quarter of a second to load, so nothing asks for the grammar while a file is valid.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

from msgspec import Struct

from llmvendor.descriptor.schema import ONCE, XS, schema_tree

_LENGTHS = {"length": "exactly", "minLength": "at least", "maxLength": "at most"}
_BOUNDS = {"minInclusive": "at least", "minExclusive": "above", "maxInclusive": "at most", "maxExclusive": "below"}


class ValueType(Struct):
    name: str
    wording: str
    """What a value must be. It is empty for free text, and for plain choices."""
    choices: tuple[str, ...]
    is_list: bool
    """The value is words with spaces between them, and the choices are for each word."""
    is_number: bool
    simple_type: Any
    fixed: str | None = None

    def accepts(self, value: str) -> bool:
        if not self.simple_type.is_valid(value):
            return False
        return self.fixed is None or bool(self.simple_type.decode(value) == self.simple_type.decode(self.fixed))

    def wanted_instead_of(self, value: str) -> str:
        for part in _parts(self.simple_type):
            for name, limit in _LENGTHS.items():
                facet = getattr(part, "facets", {}).get(XS + name)
                if facet is not None and any(error.validator is facet for error in part.iter_errors(value)):
                    return f"{limit} {facet.value} {'words' if self.is_list else 'characters'} long"
        listed = f"{'any' if self.is_list else 'one'} of {', '.join(self.choices)}" if self.choices else "other text"
        return self.wording or listed


class AttributeType(Struct):
    type: ValueType
    required: bool
    documentation: str


class ElementType(Struct):
    name: str
    attributes: dict[str, AttributeType] = {}
    children: dict[str, Child] = {}
    text: ValueType | None = None
    """None if it holds no text."""


class Child(Struct):
    type: ElementType
    repeats: bool
    documentation: str


def _documentation(component: Any) -> str:
    notes = component.annotation.documentation if component.annotation else ()
    return " ".join(word for note in notes for word in (note.text or "").split())


def _parts(simple_type: Any) -> Iterator[Any]:
    """A type, and those of our XSD that it is made from."""
    if simple_type is not None and not (simple_type.name or "").startswith(XS):
        yield simple_type
        made_from = getattr(simple_type, "item_type", None) or simple_type.base_type
        for inner in getattr(simple_type, "member_types", None) or [made_from]:
            yield from _parts(inner)


def _value_type(simple_type: Any, fixed: str | None = None) -> ValueType:
    parts = list(_parts(simple_type))
    facets = {name.removeprefix(XS): facet for part in parts[::-1] for name, facet in part.facets.items() if name}
    choices = tuple(node.get("value") for node in facets.get("enumeration", ()))
    built_in = (parts[-1].base_type if parts else None) or simple_type
    wording = _documentation(simple_type) if parts else ""
    if fixed is not None:
        wording, choices = fixed, (fixed,)
    elif not wording and not choices:
        limits = [f"{limit} {facets[name].value}" for name, limit in _BOUNDS.items() if name in facets]
        limits += [f"matching {pattern}" for pattern in getattr(facets.get("pattern"), "regexps", ())]
        is_text = built_in.local_name in ("string", "token", "anySimpleType")
        if limits or not is_text:
            wording = ", ".join(["text" if is_text else f"an xs:{built_in.local_name}", *limits])
    is_list, is_number = any(part.is_list() for part in parts), getattr(built_in, "is_decimal", bool)()
    return ValueType(simple_type.local_name or "", wording, choices, is_list, is_number, simple_type, fixed)


def _particles(group: Any, repeats: bool = False) -> Iterator[tuple[Any, bool]]:
    """Each element of a content model, and whether it may be there more than once."""
    repeats = repeats or group.max_occurs != 1
    for particle in group:
        if hasattr(particle, "model"):
            yield from _particles(particle, repeats)
        elif particle.name:
            yield particle, (repeats or particle.max_occurs != 1) and particle.elem.get(ONCE) != "true"


@cache
def grammar() -> dict[str, Child]:
    """The elements that may stand at the top of a file."""
    import xmlschema

    schema = xmlschema.XMLSchema10(schema_tree(), validation="skip", allow="none")
    types: dict[int, ElementType] = {}

    def child(element: Any, repeats: bool) -> Child:
        if id(xsd_type := element.type) not in types:
            kind = types[id(xsd_type)] = ElementType(xsd_type.local_name or element.name)
            attributes = [each for name, each in element.attributes.items() if name]
            for each in sorted(attributes, key=lambda attribute: attribute.elem.sourceline):
                value = _value_type(each.type, each.fixed)
                kind.attributes[each.name] = AttributeType(value, each.use == "required", _documentation(each))
            if xsd_type.is_simple() or xsd_type.has_simple_content():
                kind.text = _value_type(xsd_type if xsd_type.is_simple() else xsd_type.content)
            else:
                kind.text = _value_type(schema.maps.types[XS + "string"]) if xsd_type.mixed else None
                for inner, inner_repeats in _particles(xsd_type.content):
                    kind.children[inner.name] = child(inner, inner_repeats or inner.name in kind.children)
        return Child(types[id(xsd_type)], repeats, _documentation(element))

    return {name: child(element, True) for name, element in schema.elements.items()}


@cache
def places() -> list[tuple[str, str, Child]]:
    """Each element with its parent's name, outermost first."""
    found = [("", name, child) for name, child in grammar().items() if name == "llm"]
    seen = set()
    for _, parent, child in found:
        if id(child.type) not in seen:
            seen.add(id(child.type))
            found += [(parent, name, inner) for name, inner in child.type.children.items()]
    return found
