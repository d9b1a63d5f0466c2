"""Builds the request body from a template, the inherited fields and the token limit."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from msgspec import Struct

from llmvendor.knowledge.shapes import camel_case
from llmvendor.lowering.definition import BodyEdit, Definition
from llmvendor.lowering.fragments import VENDORS_KEPT, Fragments
from llmvendor.plan.paths import Location
from llmvendor.plan.template import holes_in

MISSING: Any = object()
_CONTAINERS = (dict, list)


class Body(Struct):
    tree: Any
    limit: Any = MISSING
    """The template's own value for the token limit."""
    limit_at: Location = ()


def value_at(tree: Any, location: Location) -> Any:
    step: Any
    for step in location:
        if (isinstance(tree, dict) and step in tree) or (
            isinstance(tree, list) and isinstance(step, int) and step < len(tree)
        ):
            tree = tree[step]
        else:
            return MISSING
    return tree


def with_value(tree: Any, location: Location, value: Any) -> Any:
    """A copy with a field set, or removed if the value is MISSING."""
    if not location:
        return value
    if value is MISSING and value_at(tree, location) is MISSING:
        return tree
    changed = dict(tree) if isinstance(tree, dict) else {}
    changed[location[0]] = with_value(changed.get(location[0]), location[1:], value)
    if changed[location[0]] is MISSING:
        del changed[location[0]]
    return changed


class Draft:
    """A tree to make many changes in. Each object of the original is copied once, where `with_value` copies anew."""

    def __init__(self, original: dict[str, Any]) -> None:
        self.tree = dict(original)
        self._copies: dict[int, Any] = {}  # By id(). Holding them keeps an id from being used again.

    def owner_of(self, location: Location) -> Any:
        """The object that has, or would have, the field. It may be changed."""
        owner: Any = self.tree
        for name in location[:-1]:
            if id(inner := owner.get(name)) not in self._copies:
                owner[name] = inner = dict(inner) if isinstance(inner, dict) else {}
                self._copies[id(inner)] = inner
            owner = inner
        return owner


def leaves(tree: Any, location: Location = ()) -> list[tuple[Location, Any]]:
    if not isinstance(tree, _CONTAINERS):
        return [(location, tree)]
    found = []
    for step, item in tree.items() if isinstance(tree, dict) else enumerate(tree):
        if isinstance(item, _CONTAINERS):
            found += leaves(item, (*location, step))
        else:
            found.append(((*location, step), item))
    return found


def hole_location(tree: Any, hole: str) -> Location | None:
    wanted = f"%{hole}%"
    for location, value in leaves(tree):
        if value == wanted:
            return location
    return None


def canonical(tree: Any, keep_order: bool = False) -> Any:
    """Sorts fields, except a schema's properties, whose order guides the model."""
    if isinstance(tree, dict):
        return {key: canonical(tree[key], key == "properties") for key in (tree if keep_order else sorted(tree))}
    return [canonical(item) for item in tree] if isinstance(tree, list) else tree


def build_body(vendor: Definition, template: Any) -> Body:
    tree = _respelt(template, 2) if vendor.api.get("snakecase") else template
    if not isinstance(tree, dict):
        return Body(tree)
    tree = _edited(tree, vendor.edits)
    body = Body(_with_conversation(vendor, tree))
    removed = [edit.location for edit in vendor.edits if not edit.value and not edit.under_template]
    places = [place for place in (vendor.limit_at, *vendor.limit_also) if place]
    used = [place for place in places if value_at(tree, place) is not MISSING]
    for place in used or [place for place in places[:1] if vendor.limit_at and place not in removed]:
        if (value := value_at(tree, place)) not in (MISSING, "%maxtokens%") and body.limit is MISSING:
            body.limit, body.limit_at = value, place
        body.tree = with_value(body.tree, place, "%maxtokens%")
    return body


def _edited(template: dict[str, Any], edits: tuple[BodyEdit, ...]) -> dict[str, Any]:
    draft = Draft(template)
    for edit in edits:
        exists = value_at(draft.tree, edit.location) is not MISSING
        if edit.value and not (edit.under_template and exists):
            draft.owner_of(edit.location)[edit.location[-1]] = edit.value.tree
        elif not edit.value and exists and not edit.under_template:
            del draft.owner_of(edit.location)[edit.location[-1]]
    return draft.tree


def _respelt(tree: Any, depth: int) -> Any:
    """The fields that patches merge into must be spelt as the patches spell them."""
    if not isinstance(tree, dict) or not depth:
        return tree
    return {camel_case(key): _respelt(item, depth - 1) if key.endswith("onfig") else item for key, item in tree.items()}


def _with_conversation(vendor: Definition, tree: dict[str, Any]) -> Any:
    """Where a user turn's text is exactly %input%, the conversation takes that turn's place."""
    place = vendor.inherited_template and hole_location(vendor.inherited_template.tree, "messages")
    holes = holes_in(tree) if place else []
    if not place or holes.count("input") != 1 or "messages" in holes:
        return tree
    turns = value_at(tree, place[:-1])
    turns = turns if isinstance(turns, list) else [turns]
    forms = _user_turns(vendor.fragments)
    for index, turn in enumerate(turns):
        if turn == "%input%" or (holes_in(turn) == ["input"] and any(_says_no_more(turn, form) for form in forms)):
            return with_value(tree, place[:-1], [*turns[:index], "%messages%", *turns[index + 1 :]])
    return tree


@lru_cache(maxsize=VENDORS_KEPT)
def _user_turns(fragments: Fragments) -> list[Any]:
    """The ways in which the vendor writes a turn whose text is %input%."""
    parts = fragments.tree("user") and _filled(fragments.tree("user"), "%parts%", fragments.tree("text"))
    return [_filled(form, "%text%", "%input%") for form in (fragments.tree("plain"), parts) if form]


def _filled(tree: Any, hole: str, value: Any) -> Any:
    if isinstance(tree, dict):
        return {key: _filled(item, hole, value) for key, item in tree.items()}
    return [_filled(item, hole, value) for item in tree] if isinstance(tree, list) else value if tree == hole else tree


def _says_no_more(turn: Any, form: Any) -> bool:
    """A turn with anything else in it, such as a cache mark, cannot be replaced without losing that."""
    if isinstance(form, list):
        items = turn if isinstance(turn, list) else [turn]
        return len(items) == len(form) and all(map(_says_no_more, items, form))
    if isinstance(turn, dict) and isinstance(form, dict):
        return all(
            _says_no_more(item, form.get(key, "message" if key == "type" else MISSING)) for key, item in turn.items()
        )
    return bool(turn == form)
