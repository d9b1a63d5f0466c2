"""Completion and hover. Both work on text, since a file that is being typed rarely parses."""

import re

from llmvendor.descriptor.grammar import Child, grammar
from llmvendor.descriptor.placeholders import RESERVED
from llmvendor.descriptor.tree import ATTRIBUTE
from llmvendor.lowering.definition import Definition
from llmvendor.lowering.model_listing import describe_model, in_sentences
from llmvendor.lowering.models import table_of
from llmvendor.lowering.shipped import shipped, vendor_names, vendors_at
from llmvendor.lowering.url import split_url

_TAG = re.compile(r"""<!--.*?-->|<!\[CDATA\[.*?\]\]>|<(/?)([\w:.-]+)((?:"[^"<]*"|'[^'<]*'|[^<>"'])*)>""", re.DOTALL)
_OPEN_TAG = re.compile(r"""<([\w:.-]*)((?:"[^"]*"|'[^']*'|[^<>"'])*?)(?:([\w:-]+)\s*=\s*(?:"[^"]*|'[^']*))?""")


def _attributes(text: str) -> dict[str, str]:
    return {found[1]: found[2][1:-1] for found in ATTRIBUTE.finditer(text)}


class Place:
    """What surrounds an offset."""

    def __init__(self, text: str, offset: int) -> None:
        start = max(0, *(text.rfind(f"<llm{after}", 0, offset) for after in " >\n\r\t"))
        self._text = text
        self._parents: list[tuple[str, str]] = []
        for tag in _TAG.finditer(text, start, offset):
            if tag[1] and self._parents:
                self._parents.pop()
            elif tag[2] and not tag[1] and not tag[3].endswith("/"):
                self._parents.append((tag[2], tag[3]))
        self.tag = _OPEN_TAG.fullmatch(text, max(0, text.rfind("<", 0, offset)), offset)

    def children(self) -> dict[str, Child]:
        allowed = grammar()
        for name, _ in self._parents:
            allowed = allowed[name].type.children if name in allowed else allowed
        return allowed

    def vendor(self) -> Definition | None:
        own = next((text for name, text in self._parents if name == "llmvendor"), None)
        attributes = _attributes(self._members_vendor() if own is None else own)
        name = attributes.get("extends") or next(iter(vendors_at(split_url(attributes.get("endpoint", "")).host)), None)
        name = name or attributes.get("type", "")
        return shipped(name) if name in vendor_names() else None

    def _members_vendor(self) -> str:
        """In a <use> or <fallback>, the attributes of the <llmvendor> of the connection that it names."""
        member, connection = _attributes(self.tag[2] if self.tag else "").get("llm"), None
        for tag in _TAG.finditer(self._text) if member else ():
            if tag[2] == "llm":
                connection = _attributes(tag[3]).get("name")
            elif tag[2] == "llmvendor" and connection == member:
                return tag[3]
        return ""


def completions(text: str, offset: int) -> dict[str, str]:
    """Each word that can go here, with its documentation."""
    place = Place(text, offset)
    tag, children = place.tag, place.children()
    if re.search(r"%\w*$", text[max(0, offset - 20) : offset]):
        return dict.fromkeys((f"{name}%" for name in RESERVED), "")
    if not tag or not (tag[2] or tag[3]):
        return {name: child.documentation for name, child in children.items()}
    if tag[1] not in children:
        return {}
    attributes = children[tag[1]].type.attributes
    if not tag[3]:
        return {name: each.documentation for name, each in attributes.items() if name not in _attributes(tag[2])}
    vendor = place.vendor()
    match tag[1], tag[3]:
        case "llmvendor", "extends":
            return {name: shipped(name).about.get("title", "") for name in vendor_names()}
        case ("model", "name") | ("models", "default") | ("use" | "fallback", "model") if vendor:
            return dict.fromkeys(table_of(vendor).current(), "")
        case "param", "name" if vendor:
            return {name: param.type for name, param in vendor.params.items()}
    return dict.fromkeys(attributes[tag[3]].type.choices if tag[3] in attributes else (), "")


def hover(text: str, offset: int) -> str | None:
    rest = re.compile(r"[\w:.@/-]*" if (tag := Place(text, offset).tag) and tag[3] else r"[\w:-]*").match(text, offset)
    end = rest.end() if rest else offset
    place = Place(text, end)
    if not (tag := place.tag) or not (child := place.children().get(tag[1])):
        return None
    if not tag[2] and not tag[3]:
        return child.documentation
    word = re.split(r"""[\s"']""", tag[0])[-1]
    if tag[3] == "extends" and word in vendor_names():
        return shipped(word).about.get("title")
    vendor = place.vendor() if (tag[1] in ("model", "models") and tag[3]) or tag[3] == "model" else None
    if vendor and (description := describe_model(vendor, word)):
        return in_sentences(description)
    attribute = child.type.attributes.get(tag[3] or word)
    return attribute.documentation if attribute else None
