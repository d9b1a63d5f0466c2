"""What is known of hosts: each cloud's grammar of URLs and regions, gateways' headers, and other tools' prefixes."""

import re
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import Literal

from msgspec import Struct, json

from llmvendor.knowledge.data import names_in, read_data


class UrlFact(Struct, frozen=True):
    """A URL that cannot work. The message and help may quote the pattern's groups, as in {at}."""

    url: str
    """A pattern that such a URL contains. Its group `at` is the part at fault."""
    part: Literal["host", "path"]
    message: str
    help: str
    source: str
    date: str
    model: str = ""
    """A pattern for the models of which alone it is true."""
    sure: bool = True


class Cloud(Struct, frozen=True):
    same_as: str = ""
    """Another domain of the same cloud, whose file holds the facts."""
    shared: bool = False
    """The domain has many services that are not ours to know."""
    region: str = ""
    """A pattern whose one group that matches is the region in a host's name."""
    no_region: str = ""
    """The region of a host that names none."""
    region_in_model: str = ""
    """A pattern whose group is the region that a model's name belongs to."""
    profiles: dict[str, tuple[str, ...]] = {}
    """For each prefix of an inference profile, how the regions that can call it start. The first is whole."""
    not_keys: dict[str, str] = {}
    """Variables that hold a credential of the cloud's which is no key, each with what to do instead."""
    signing: dict[str, tuple[str, ...]] = {}
    """For the first label of a host, the services that a signature may name there. The first is the usual one."""
    source: str = ""
    facts: tuple[UrlFact, ...] = ()

    def region_of(self, host: str) -> tuple[str, int]:
        """The region, and where it is in the host's name, or -1."""
        found = re.search(self.region, host) if self.region else None
        return (
            (found[found.lastindex], found.start(found.lastindex))
            if found and found.lastindex
            else (self.no_region, -1)
        )

    def profiles_in(self, region: str) -> list[str]:
        return [prefix for prefix, starts in self.profiles.items() if region.startswith(starts)]


class Gateway(Struct, frozen=True):
    title: str
    headers: dict[str, str]
    """What comes before the secret in each of its headers that holds one."""
    source: str
    hosts: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    """Its hosts refuse a request that has none of these headers..."""
    unless_model: str = ""
    """...unless its model starts with this."""
    identifiers: tuple[str, ...] = ()
    """Its headers whose values look like keys, and are not."""
    models: dict[str, tuple[str, ...]] = {}
    """Its headers that choose the model. For one that takes JSON, patterns for the dotted fields that name one."""


class Prefixes(Struct, frozen=True):
    """What other tools put before a model's name to choose a vendor."""

    source: str
    tools: frozenset[str]
    makers: frozenset[str]
    """These also start real names, on hosts that serve several makers' models."""


def domain_of(host: str) -> str:
    return ".".join(host.split(".")[-2:])


@cache
def _domains() -> list[str]:
    return names_in("hosts/clouds")


def cloud_at(host: str) -> Cloud:
    return _cloud(domain if (domain := domain_of(host)) in _domains() else "")


@cache
def _cloud(domain: str) -> Cloud:
    cloud = json.decode(read_data(f"hosts/clouds/{domain}.json"), type=Cloud) if domain else Cloud()
    return _cloud(cloud.same_as) if cloud.same_as else cloud


@cache
def regions_by_domain() -> dict[str, tuple[str, ...]]:
    return json.decode(read_data("hosts/regions.json"), type=_Regions).regions


class _Regions(Struct):
    regions: dict[str, tuple[str, ...]]


@lru_cache(maxsize=1024)
def paths_at(host: str) -> tuple[str, ...]:
    """Patterns for all the paths at which a host answers, where we know them. * is one segment, and ** any number."""
    return next((paths for hosts, paths in _paths().items() if any(_is_host(host, each) for each in hosts.split())), ())


def _is_host(host: str, pattern: str) -> bool:
    return host.endswith(pattern.rpartition("*")[2]) and fnmatchcase(host, pattern)


def is_path(path: str, pattern: str) -> bool:
    return re.fullmatch(re.escape(pattern).replace(r"\*\*", ".+").replace(r"\*", "[^/]+"), path) is not None


@cache
def _paths() -> dict[str, tuple[str, ...]]:
    return json.decode(read_data("hosts/paths.json"), type=_Paths).hosts


class _Paths(Struct):
    hosts: dict[str, tuple[str, ...]]


@cache
def gateways() -> tuple[Gateway, ...]:
    return json.decode(read_data("hosts/gateways.json"), type=tuple[Gateway, ...])


@cache
def model_headers() -> dict[str, tuple[str, ...]]:
    return {name: fields for gateway in gateways() for name, fields in gateway.models.items()}


@cache
def prefixes() -> Prefixes:
    return json.decode(read_data("hosts/prefixes.json"), type=Prefixes)
