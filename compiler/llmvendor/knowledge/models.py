"""The shipped tables of models: what each is, can do and takes, where it is served, and when it retires."""

import datetime
import re
from functools import cache

from msgspec import Raw, Struct, json

from llmvendor.knowledge.data import names_in, read_data
from llmvendor.plan.models import Ability

SNAPSHOT = re.compile(r"(?:[-@]\d{8}|-\d{4}-\d\d-\d\d|-\d{3}|-latest)$")
_NOTICE = datetime.timedelta(days=90)


class ModelFacts(Struct, frozen=True):
    """What is left out is unknown. `takes`, `refuses`, `ignores` and `doubts` hold claims (knowledge/claims.py)."""

    kind: str = "chat"
    window: int = 0
    max_output: int = 0
    has: tuple[Ability, ...] = ()
    lacks: tuple[Ability, ...] = ()
    reasoning: str = ""
    """When it reasons: "always", "by default" or "on request"."""
    takes: tuple[str, ...] = ()
    refuses: tuple[str, ...] = ()
    ignores: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    """Abilities, claims, "kind", "routes", "regions" or "profile", where the sources disagree or none is sure."""
    routes: tuple[str, ...] = ()
    regions: tuple[str, ...] = ()
    needs_profile: bool = False
    on_demand: tuple[str, ...] = ()
    """The regions in which it needs no inference profile after all."""
    retires: str = ""
    withdrawn: bool = False
    successor: str = ""


class Catalog(Struct, frozen=True):
    source: str = ""
    date: str = ""
    firm: bool = False
    """Its windows and caps are the vendor's own figures, so a plan may rely on them."""
    partial: bool = False
    """It lists only some of the vendor's models."""
    deployments: bool = False
    """Users name their own deployments, so a name only suggests a model."""
    route: str = ""
    """The route on which refusals were seen, where the vendor's other routes translate settings."""
    decorations: str = ""
    """A pattern for what a name may have around it and still be the same model."""
    variants: str = ""
    """A pattern for what sets a model apart from a close relative."""
    listed_variants: tuple[str, ...] = ()
    """The prefixes under which it lists every model that has them."""
    custom: tuple[str, ...] = ()
    """How the names of an account's own models start."""
    models: dict[str, Raw] = {}
    """Only the entries that are asked for are decoded."""

    def exactly(self, model: str) -> ModelFacts | None:
        entry = self.models.get(model) or self.models.get(self.undecorated(model))
        return _decoded(bytes(entry)) if entry else None

    def find(self, model: str) -> ModelFacts | None:
        """A snapshot or a variant that is not listed has the facts of its model."""
        base = SNAPSHOT.sub("", self.undecorated(model))
        found = self.exactly(model) or self.exactly(base) or self.exactly(f"{base}-latest")
        return found or (self.exactly(re.sub(self.variants, "", base)) if self.variants else None)

    def undecorated(self, model: str) -> str:
        return re.sub(self.decorations, "", model) if self.decorations else model

    def is_leaving(self, facts: ModelFacts) -> bool:
        """Judged by the table's date and not by the clock, so that a build gives the same result on any day."""
        return facts.withdrawn or "" < facts.retires <= str(datetime.date.fromisoformat(self.date) + _NOTICE)

    def current(self) -> dict[str, ModelFacts]:
        """The chat models that are not about to retire."""
        entries = {name: json.decode(entry, type=ModelFacts) for name, entry in self.models.items()}
        return {name: facts for name, facts in entries.items() if facts.kind == "chat" and not self.is_leaving(facts)}


@cache
def _decoded(entry: bytes) -> ModelFacts:
    return json.decode(entry, type=ModelFacts)


@cache
def catalog(name: str) -> Catalog:
    known = name in names_in("models")
    return json.decode(read_data(f"models/{name}.json"), type=Catalog) if known else Catalog()
