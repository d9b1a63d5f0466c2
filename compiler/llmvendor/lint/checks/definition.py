"""Whether the parts of a vendor definition fit together."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

from msgspec import Struct

from llmvendor.descriptor.jsonpath import path_text
from llmvendor.descriptor.structure import BAD_VALUE
from llmvendor.descriptor.tree import Element
from llmvendor.knowledge.data import names_in
from llmvendor.lowering.body import MISSING, value_at
from llmvendor.lowering.deferred import Deferred
from llmvendor.lowering.fragments import VENDORS_KEPT
from llmvendor.lowering.reading import VENDOR_DEFINITION
from llmvendor.lowering.resolve import Resolved
from llmvendor.plan.media import media_taken
from llmvendor.plan.paths import Each, Steps
from llmvendor.plan.reply import Fold, ReplyRules, StreamRules
from llmvendor.plan.template import holes_in
from llmvendor.support.spelling import closest, did_you_mean, some_of

_TOOL_LOOP = ("tool", "tools", "toolresult", "toolerror", "toolcalls")
_Names = tuple[str, ...]


class _Gap(Struct, frozen=True):
    message: str
    help: str
    certain: bool = False


def check(resolved: Resolved, request_is_sound: bool) -> None:
    own = {
        element.name: element
        for layer in resolved.layers
        for child in layer.children
        for element in (child, *child.children)
    }
    if "request" in own or "reply" in own:
        _check_parts(resolved, own)
    if own.keys() & {"stream", "reply"} and request_is_sound and resolved.intact and resolved.vendor.stream:
        _check_stream(resolved, own)
    for name, attribute, folder in (("api", "shape", "api"), ("about", "catalog", "models")):
        if name in own and (value := own[name].get(attribute)) and value not in (known := names_in(folder)):
            meant = closest(value, known)
            help = did_you_mean(meant, f"write one of {', '.join(known)}")
            resolved.findings.add(BAD_VALUE, own[name].value_span(attribute), f"no {attribute} is named {value}", help)
    if "remove" in own:
        _check_removals(resolved)


def _check_removals(resolved: Resolved) -> None:
    vendor = resolved.vendor
    trees = [
        vendor.template and vendor.template.tree,
        *map(vendor.fragments.tree, ("streaming", "notools", "jsonmode")),
    ]
    places = [vendor.limit_at, *(edit.location for edit in vendor.edits if edit.value)]
    holders = {place[: depth + 1] for place in places for depth in range(len(place))}
    fields = [*(key for tree in trees if isinstance(tree, dict) for key in tree), *map(path_text, places)]
    help = f"the inherited fields are {some_of(dict.fromkeys(fields))}"
    for edit in vendor.edits:
        if not edit.value and not edit.element.source.shipped and not edit.under_template:
            inherited = any(value_at(tree, edit.location) is not MISSING for tree in trees)
            if not inherited and edit.location not in holders:
                message = f"no field {path_text(edit.location)} is inherited"
                resolved.findings.add(VENDOR_DEFINITION, edit.element.value_span("at"), message, help, certain=False)


def _check_parts(resolved: Resolved, own: dict[str, Element]) -> None:
    vendor, reading = resolved.vendor, resolved.reading
    has = {kind for kind, variants in vendor.fragments.items() if any(each.json for each in variants)}
    has |= {kind for kind in (*_TOOL_LOOP, "turn", "user", "plain", "text", "image", "media") if resolved.lost(kind)}
    has |= {"image"} if "images" in media_taken(vendor.fragments.get("media", ())) else set()
    has |= {"toolcalls"} if vendor.reply.calls else set()
    has |= {"turn"} if vendor.reply.turn.path or "turn" in own else set()
    user_holes = holes_in(vendor.fragments.tree("user"))
    in_parts = [
        kind
        for kind in ("toolresult", "toolerror")
        if kind in has and not all(each.own_message for each in vendor.fragments.get(kind, ()))
    ]
    needs: dict[str, _Names] = {
        kind: (*_TOOL_LOOP, "turn") for kind in _TOOL_LOOP if kind != "toolcalls" or "tool" in has
    }
    needs |= {kind: (*needs.get(kind, ()), "user") for kind in ("image", "media", "text", *in_parts)}
    needs["user"] = ("text",) if "parts" in user_holes else ()
    reported: set[str] = set()
    for kind, others in needs.items():
        if kind in own and kind in has and (lacking := [each for each in others if each not in has | reported]):
            listed = ", ".join(f"<{each}>" for each in lacking)
            reading.report_definition(own[kind].span(), f"<{kind}> is of no use without {listed}", f"add {listed}")
            reported.update(lacking)
    for kind in [*in_parts, "media" if "media" in own else "image"] if user_holes and not resolved.lost("user") else ():
        has_place = "parts" in user_holes or (kind not in in_parts and "images" in user_holes)
        if kind in has and not has_place and (place := own.get("user") or own.get(kind)):
            reading.report_definition(place.span(), f"<user> has no place for <{kind}>", "put %parts% in <user>")
    if resolved.llm and resolved.body and "messages" in holes_in(resolved.body.tree) and not has & {"plain", "user"}:
        reading.report_definition(
            own.get("plain", own.get("request", resolved.layers[-1])).span(),
            "nothing writes a user's turn",
            "add <plain> or <user>",
        )


def _names(route: Steps) -> _Names:
    return tuple(step for step in route if isinstance(step, str))


def _writes(rules: Iterable[Fold], base: _Names = ()) -> Iterator[tuple[_Names, Fold]]:
    for rule in rules:
        if rule.action == "with":
            yield from _writes(rule.rules, base + _names(rule.target))
        else:
            yield base + _names(rule.target), rule


@lru_cache(maxsize=VENDORS_KEPT)
def _stream_gaps(
    reply_rules: Deferred[ReplyRules], stream_rules: Deferred[StreamRules | None], has_own_rules: bool
) -> list[_Gap]:
    """What a reply's paths read, and the stream's rules do not build."""
    reply, stream, gaps = reply_rules.get(), stream_rules.get(), []
    assert stream
    writes = [write for on in stream.on for write in _writes(on.rules)] + list(_writes(reply.reshape))

    def built(route: Steps) -> bool:
        names = _names(tuple(takewhile(lambda step: not (isinstance(step, Each) and step.deep), route)))
        return any(
            place[: len(names)] == names or (rule.action not in ("append", "replace") and names[: len(place)] == place)
            for place, rule in writes
            if rule.action != "emit"
        )

    def warn(message: str, help: str) -> None:
        gaps.append(_Gap(message, help))

    read = {"the text": reply.text, "the <end>": stream.end_when, "the stop reason": reply.stop and reply.stop.path}
    if reply.calls:
        read["a tool's name"] = tuple(route + reply.calls.name for route in reply.calls.path)
        read["a tool's arguments"] = tuple(route + reply.calls.arguments for route in reply.calls.path)
    for what, path in read.items():
        if path and not any(map(built, path)):
            message = f"no stream rule builds {path_text(path[0])}, where {what} is read"
            gaps.append(_Gap(message, "add a rule that writes there, or correct a rule's to", certain=True))
    if reply.usage and not any(
        built(root + route) for root in reply.usage.path for path in reply.usage.output for route in path
    ):
        warn("no stream rule builds the usage, so a stream would report none", "add a rule that copies it")
    for what, path in (("reasoning", reply.reasoning), ("model's name", reply.model)):
        if path and has_own_rules and not any(map(built, path)):
            warn(
                f"no stream rule builds {path_text(path[0])}, where the {what} is read", "add a rule that writes there"
            )
    if not any(rule.emit == "text" for _, rule in writes):
        warn("no stream rule delivers text, so it would come in one piece at the end", 'add emit="text" to a rule')
    return gaps


def _check_stream(resolved: Resolved, own: dict[str, Element]) -> None:
    vendor, element = resolved.vendor, own.get("stream") or own["reply"]
    gaps = _stream_gaps(vendor.reply_rules, vendor.stream_rules, "stream" in own and bool(element.children))
    asks = vendor.fragments.tree("streaming") or vendor.stream_settings.keys() & {"replace", "endpoint"}
    asks = asks or any(header.flag("stream") for header in vendor.headers.values())
    if not asks and not (resolved.body and value_at(resolved.body.tree, ("stream",)) is True):
        help = "add <streaming> to <request>, or replace and with to <stream>"
        gaps = [*gaps, _Gap("nothing asks the vendor for a stream", help)]
    for gap in gaps:
        resolved.findings.add(VENDOR_DEFINITION, element.span(), gap.message, gap.help, certain=gap.certain)
