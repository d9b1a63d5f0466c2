"""A vendor definition: what an <llmvendor> element and all that it extends add up to."""

from __future__ import annotations

from fnmatch import fnmatchcase
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from llmvendor.descriptor.jsontext import JsonText
from llmvendor.descriptor.tree import Element
from llmvendor.lowering.deferred import Deferred
from llmvendor.lowering.fragments import Fragments
from llmvendor.plan.paths import Location, Path
from llmvendor.plan.reply import ErrorRules, ReplyRules, StreamRules
from llmvendor.plan.request import Param
from llmvendor.plan.strict import Strict
from llmvendor.plan.turn import TurnRules

NO_STREAM: Deferred[StreamRules | None] = Deferred(lambda: None)
_PLAIN_DIALECT = "text"


class BodyEdit(Struct, frozen=True):
    """A <set>, or with no value a <remove>."""

    location: Location
    value: JsonText | None
    element: Element
    under_template: bool = False
    """A later template has its say first."""


class FieldFact(Struct, frozen=True):
    routes: Path
    element: Element


class Definition(Struct):
    name: str = "custom"
    """The nearest shipped vendor."""
    about: dict[str, str] = {}
    api: dict[str, str] = {}
    field_facts: tuple[FieldFact, ...] = ()
    variables: dict[str, str] = {}
    endpoint: Element | None = None
    headers: dict[str, Element] = {}
    header_spellings: dict[str, str] = {}
    signing: Element | None = None
    models: Element | None = None

    template: JsonText | None = None
    inherited_template: JsonText | None = None
    """The last template before `template` that had a conversation."""
    edits: tuple[BodyEdit, ...] = ()
    limit_at: Location = ()
    limit_also: tuple[Location, ...] = ()
    fragments: Fragments = Fragments({})
    params: dict[str, Param] = {}
    strict: Strict | None = None
    reroute: Element | None = None
    instruction: str = ""
    request: dict[str, str] = {}

    reply_rules: Deferred[ReplyRules] = Deferred(lambda: ReplyRules((), TurnRules(_PLAIN_DIALECT)))
    text_path: Path = ()
    dialect: str = _PLAIN_DIALECT
    """It and `text_path` are also in `reply`, which costs more to ask."""
    usual_paths: Path = ()
    own_path: Element | None = None
    """A <responsetemplate> that departs from the inherited text rule."""
    stream_rules: Deferred[StreamRules | None] = NO_STREAM
    stream_settings: dict[str, Element] = {}
    """For each attribute of <stream>, the element that set it last."""
    error_rules: Deferred[ErrorRules] = Deferred(ErrorRules)
    billing: tuple[Element, ...] = ()

    @property
    def reply(self) -> ReplyRules:
        return self.reply_rules.get()

    @property
    def stream(self) -> StreamRules | None:
        return self.stream_rules.get()

    @property
    def errors(self) -> ErrorRules:
        return self.error_rules.get()

    def derive(self) -> Definition:
        copies: dict[str, Any] = {name: getattr(self, name).copy() for name in _MAPPINGS}
        return replace(self, **copies)

    def listed(self, attribute: str) -> list[str]:
        return self.about.get(attribute, "").split()

    def set_locations(self) -> dict[int, Location]:
        """Where in the body each <set> puts its JSON, by the id() of that JSON."""
        return {id(edit.value): edit.location for edit in self.edits}

    def routes(self, path: str) -> bool:
        return any(fnmatchcase(path, pattern) for pattern in self.listed("route"))


_MAPPINGS = ("api", "variables", "headers", "header_spellings", "params", "request", "stream_settings")
