"""Derives <assistant> and <toolcall> from where a vendor's replies have their text and calls."""

from __future__ import annotations

from typing import Any

from llmvendor.descriptor.tree import Element
from llmvendor.lowering.definition import Definition
from llmvendor.lowering.fragments import Fragments
from llmvendor.plan.paths import Each, Steps
from llmvendor.plan.reply import CallRules, ReplyRules
from llmvendor.plan.request import Fragment
from llmvendor.plan.template import Template, escape, overlay


def forget_other_dialect(vendor: Definition, layer: Element) -> None:
    """A layer that gives its turns a dialect of their own does not write others' turns as its parent did."""
    turn = (reply := layer.find("reply")) and reply.find("turn")
    if turn and turn.get("dialect") != vendor.dialect:
        forgotten = ("assistant", "toolcall", "firstcall", "mediaresult")
        vendor.fragments = Fragments({kind: each for kind, each in vendor.fragments.items() if kind not in forgotten})


def derived_fragments(reply: ReplyRules) -> list[Fragment]:
    """Empty where the turn that goes back does not hold the text."""
    turn, calls = reply.turn, reply.calls
    frame = turn.json.tree() if turn.json else {}
    quotes_text = turn.json is not None and turn.json.uses("text")
    text_steps = None if quotes_text else _inside(turn.path, reply.text)
    if text_steps is None and not quotes_text:
        return []
    items = [] if text_steps is None else [_nested(text_steps, "%text%")[0]]
    fragments = []
    steps = (calls and _inside(turn.path, calls.path)) or ()
    lists = [index for index, step in enumerate(steps) if isinstance(step, Each)]
    if calls and lists:  # A reply that holds one call at most has no place for several.
        last_list = lists[-1]
        fragments.append(Fragment("toolcall", Template(_nested(steps[last_list:], _call(calls))[0])))
        if last_list:  # The turn is one message, which lists its calls.
            items = [overlay(items[0] if items else {}, _nested(steps[:last_list], ["%calls%"])[0])]
        else:
            items.append("%calls%")
    if quotes_text or (turn.json and turn.json.uses("items")):
        message = _with_items(frame, items)
    else:
        message = [frame | item if isinstance(item, dict) else item for item in items]
    return [
        Fragment("assistant", Template(message[0] if type(message) is list and len(message) == 1 else message)),
        *fragments,
    ]


def _inside(items: tuple[Steps, ...], routes: tuple[Steps, ...]) -> Steps | None:
    """The steps from the list of a turn's items to what a route selects. The first picks the item."""
    for to_item in items:
        in_list = bool(to_item) and not isinstance(to_item[-1], str)
        for route in (_without_object_filters(each, to_item) for each in routes):
            if _shape(route[: len(to_item)]) == _shape(to_item) and len(route) >= len(to_item):
                return route[len(to_item) - 1 :] if in_list else (0, *route[len(to_item) :])
    return None


def _without_object_filters(route: Steps, to_item: Steps) -> Steps:
    """A filter that stands where the way to the items has a name tests an object, and leads nowhere."""
    kept: list[str | int | Each] = []
    for step in route:
        at_object = len(kept) < len(to_item) and isinstance(to_item[len(kept)], str)
        if not (at_object and isinstance(step, Each) and step.where):
            kept.append(step)
    return tuple(kept)


def _shape(steps: Steps) -> list[str | None]:
    return [step if isinstance(step, str) else None for step in steps]


def _nested(steps: Steps, value: Any) -> Any:
    """The least JSON in which the steps select the value."""
    for step in reversed(steps):
        for test in step.where[0] if isinstance(step, Each) and step.where and isinstance(value, dict) else ():
            if test.test in ("==", "is", "equals") and test.field:
                value = overlay(
                    _nested(test.field, escape(test.value) if type(test.value) is str else test.value), value
                )
        value = {step: value} if isinstance(step, str) else [value]
    return value


def _call(rules: CallRules) -> Any:
    call = rules.defaults.tree() if rules.defaults else {}
    arguments = "%argumentstext%" if rules.arguments_as_text else "%arguments%"
    for location, hole in ((rules.id, "%id%"), (rules.name, "%name%"), (rules.arguments, arguments)):
        call = overlay(call, _nested(location, hole)) if location else call
    return call


def _with_items(tree: Any, items: list[Any]) -> Any:
    if isinstance(tree, dict):
        return {key: _with_items(value, items) for key, value in tree.items()}
    if isinstance(tree, list):
        return [each for value in tree for each in (items if value == "%items%" else [_with_items(value, items)])]
    return tree
