"""Hosts that are nearly a vendor's."""

from functools import cache, lru_cache

from llmvendor.descriptor.tree import Element
from llmvendor.diagnostics.rule import Rule
from llmvendor.knowledge.hosts import cloud_at, domain_of
from llmvendor.lowering.resolve import Resolved
from llmvendor.lowering.shipped import listing, vendors_at
from llmvendor.lowering.url import Url
from llmvendor.plan.urls import is_loopback
from llmvendor.support.spelling import closest

LOOKALIKE_HOST = Rule(
    "lookalike-host",
    "error",
    "The host is nearly a vendor's, but is not. Whoever owns it would get the key and the prompts.",
    '<llmvendor type="openai" endpoint="https://api.«opnai¦openai».com/v1/responses"/>',
    optional=True,
)


@cache
def _known_hosts(wildcards: bool) -> list[str]:
    hosts = dict.fromkeys(host for hosts in listing("hosts").values() for host in hosts if ":" not in host)
    return [host for host in hosts if ("*" in host) == wildcards]


@cache
def _first_host_by_domain() -> dict[str, str]:
    return {domain_of(host): host for host in reversed(_known_hosts(False))}


def _misspelt_pattern(name: str) -> str | None:
    """The host that was meant, where all but one label fit a pattern such as *.api.example.com."""
    labels = name.split(".")
    for pattern in (each.split(".") for each in _known_hosts(True) if each.count(".") == len(labels) - 1):
        pairs = [
            (ours, ours if theirs == "*" else theirs.replace("*", ours.rpartition("-")[0]))
            for ours, theirs in zip(labels, pattern, strict=True)
        ]
        differing = [pair for pair in pairs if pair[0] != pair[1]]
        for ours, theirs in differing if len(differing) == 1 else ():
            if closest(ours, [theirs], 0.8) or theirs.startswith(f"{ours}-"):
                return ".".join(theirs for _, theirs in pairs)
    return next((each for each in _known_hosts(True) if each.replace(".*.", ".") == name), None)


@lru_cache(maxsize=1024)
def _lookalike(name: str) -> tuple[str | None, bool]:
    """The known host that it resembles, and whether it starts with that one's name."""
    known, dotted, stem = _known_hosts(False), name.replace("-", "."), name.rpartition(".")[0]
    if disguised := next((host for host in known if dotted.startswith(host.replace("-", "."))), None):
        return disguised, True
    other_endings = (host for host in known if host.startswith(stem) and host.rpartition(".")[0] == stem)
    other_ending = next(other_endings, None) if "." in stem else None
    return closest(name, known, 0.9) or other_ending or _misspelt_pattern(name), False


def check(resolved: Resolved, element: Element, url: Url) -> None:
    name = url.parts["name"].lower().removesuffix(".")

    def report(message: str, help: str, note: str = "", certain: bool = False) -> None:
        span = element.value_span("endpoint", *url.parts.span("name"))
        resolved.findings.add(LOOKALIKE_HOST, span, message, help, note=note, certain=certain)

    if (
        (resolved.on_vendor_host and url is resolved.url)
        or vendors_at(url.host)
        or vendors_at(name)
        or is_loopback(url.text)
    ):
        return
    meant, disguised = _lookalike(name)
    if meant and domain_of(meant) != domain_of(name):
        # A company's own proxy is often named for the vendor, under the company's domain.
        proxy = disguised and not name.startswith(f"{meant}.") and name.count(".") > 2
        note = "its owner would get the key and the prompts"
        report(f"the host {name} looks like {meant}, but is not", f"did you mean {meant}?", note, not proxy)
        return
    if not meant and not cloud_at(name).shared:
        meant = _first_host_by_domain().get(domain_of(name))
    if meant:
        website = name == domain_of(name) or name.partition(".")[0] in ("www", "platform", "console", "chat", "docs")
        report(
            f"{name} is not a host that we know this vendor's API to be on", f"did you mean {meant}?", certain=website
        )
