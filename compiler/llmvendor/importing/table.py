"""The shipped tables of what LiteLLM's prefixes and parameters mean."""

from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from msgspec import Struct, convert, json, toml

from llmvendor.knowledge.data import read_data


class Provider(Struct, frozen=True, forbid_unknown_fields=True):
    vendor: str = ""
    """The shipped vendor. With none, it is any server of Chat Completions."""
    dialect: str = "chat"
    key: str = ""
    key_from: str = "api_key"
    key_header: str = ""
    limit_at: str = ""
    """The field of the limit on output tokens, where the shipped vendor's would be refused."""
    needs_token: bool = False
    signing: str = ""
    region: str = ""
    """The slot that has the region to sign for."""
    base: str = ""
    base_variable: str = ""
    base_from: tuple[str, ...] = ()
    needs_base: bool = False
    path: str = "/chat/completions"
    query: str = ""
    uses: tuple[str, ...] = ()
    """Parameters whose whole meaning is the choice of this variant."""
    strip: tuple[str, ...] = ()
    model_prefix: str = ""
    model_from: str = ""
    model_slot: dict[str, str] = {}
    """Slots that the model may give. The pattern's group is the value, and what it matches is taken off the model."""


class Slot(Struct, frozen=True):
    variable: str
    default: str = ""
    also: tuple[str, ...] = ()
    by_model: dict[str, str] = {}
    """Stand-ins for the models that the default cannot serve."""


class Efforts(Struct, frozen=True):
    models: str
    at: str
    field: str
    beside: dict[str, Any]


class Dialect(Struct, frozen=True):
    same: tuple[str, ...] = ()
    at: dict[str, str] = {}
    params: dict[str, str] = {}
    extra: str = ""
    efforts: Efforts | None = None


class Table(Struct, frozen=True):
    prefixes: frozenset[str]
    providers: dict[str, dict[str, Any]]
    dialects: dict[str, Dialect]
    slots: dict[str, Slot]
    chat_modes: list[str]
    other_models: list[str]
    no_key: list[str]
    key_names: list[str]
    query_key_names: list[str]
    public_query: list[str]
    bare_models: list[tuple[str, str]]
    assumed: str
    budget_days: dict[str, float]
    prices: dict[str, str]
    sizes: dict[str, str]
    abilities: dict[str, str]
    headers: dict[str, str]
    reasons: dict[str, str]
    effort_tokens: dict[str, int]

    def prefix_of(self, bare_model: str) -> str | None:
        return next((prefix for prefix, patterns in self.bare_models if fits_any(bare_model, patterns.split())), None)

    def provider(self, prefix: str, facts: dict[str, str]) -> Provider:
        """With each variant that fits the facts, which are a deployment's parameters."""
        entry = self.providers[self.providers[prefix].get("same_as", prefix)]
        fields = {name: value for name, value in entry.items() if name != "variants"}
        for variant in entry.get("variants", ()):
            if all(_holds(facts.get(name, ""), patterns) for name, patterns in variant["when"].items()):
                fields |= {name: value for name, value in variant.items() if name != "when"}
        return convert(fields, Provider)


def _holds(fact: str, patterns: str) -> bool:
    return fits_any(fact, patterns.split()) if fact else not patterns


def fits_any(text: str, patterns: list[str]) -> bool:
    """A pattern that starts with ! leaves texts out."""
    fitting = [pattern for pattern in patterns if fnmatchcase(text, pattern.removeprefix("!"))]
    return bool(fitting) and not any(pattern.startswith("!") for pattern in fitting)


@cache
def table() -> Table:
    written = toml.decode(read_data("imports/litellm.toml"))
    generated = json.decode(read_data("imports/litellm-providers.json"))
    compatible, own = generated["compatible"], written["providers"]
    providers = {prefix: compatible.get(prefix, {}) | own.get(prefix, {}) for prefix in compatible | own}
    return convert(written | {"providers": providers, "prefixes": generated["prefixes"]}, Table)
