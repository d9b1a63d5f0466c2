"""Encodes turns as the vendor's messages. A vendor gets its own turns back as it wrote them; others are rebuilt."""

import os
from collections.abc import Sequence
from functools import cached_property

from msgspec import json

from llmvendor.errors import InvalidRequest
from llmvendor.executor.request.fill import Fill
from llmvendor.executor.request.fragments import NO_TEXT, Fragments
from llmvendor.executor.request.media import Attached
from llmvendor.executor.request.user_turn import Asked, UserEncoder, unanswered
from llmvendor.messages.parts import User
from llmvendor.messages.request import Turn
from llmvendor.messages.turn import NO_ANSWER, AssistantTurn, TurnData
from llmvendor.plan.models import Model
from llmvendor.plan.origin import origin_of
from llmvendor.plan.types import Plan

_UNQUOTED = slice(1, -1)
_CALL_ID = b'"c%05x%03x"'
"""A rebuilt call's id is its turn's place and its own, in nine letters and digits, which every vendor takes."""
_FOREIGN = "a turn that another vendor or model wrote, or that was written by hand"
_encode = json.Encoder().encode


class ConversationEncoder:
    def __init__(self, plan: Plan, model: str | None, fragments: Fragments, pins: Model) -> None:
        self._dialect, self._origin = plan.reply.turn.dialect, origin_of(plan, model)
        self._fragments, self._rules = fragments, plan.request
        self._can_rebuild = "assistant" in fragments.present
        self._user = UserEncoder(fragments, pins, plan.request)
        # Most turns are one text, so the message is cut at that hole once.
        self._mark = os.urandom(16).hex()
        self._around_text = self._user.message([], [self._mark]).split(self._mark.encode())

    @cached_property
    def _around_answer(self) -> list[bytes]:
        fill = self._fragments.fill("assistant", _FOREIGN, "calls")
        return fill({"text": _encode(self._mark)}).split(self._mark.encode())

    @cached_property
    def _only_calls(self) -> Fill:
        return self._fragments.fill("assistant", _FOREIGN, NO_TEXT)

    @cached_property
    def _call_fills(self) -> tuple[Fill, Fill]:
        """For a turn's first call, and for the others."""
        first = "firstcall" if "firstcall" in self._fragments.present else "toolcall"
        return self._fragments.fill(first, _FOREIGN), self._fragments.fill("toolcall", _FOREIGN)

    @cached_property
    def _sends_ids(self) -> bool:
        template = self._fragments.need("toolcall", _FOREIGN).json
        return template is not None and template.uses("id")

    def text_turn(self, text: str) -> bytes:
        if not text or text.isspace():
            return self._user.encode([text], (), False, 0)[0]
        return _encode(text)[_UNQUOTED].join(self._around_text)

    def encode(self, turns: Sequence[Turn], rebuild_all: bool) -> tuple[bytes, list[Attached]]:
        if self._rules.roles_alternate:
            turns = _alternating(turns)
        return self._encode(turns, len(turns) if rebuild_all else 0)

    def _encode(self, turns: Sequence[Turn], first_own: int) -> tuple[bytes, list[Attached]]:
        """Turns before `first_own` are rebuilt, whoever wrote them."""
        messages, around_text, origin = [], self._around_text, self._origin
        media: list[Attached] = []
        calling: TurnData | None = None
        own = False
        for position, turn in enumerate(turns):
            if type(turn) is User:
                given = turn._given
                if not calling and len(given) == 1 and type(only := given[0]) is str and only and not only.isspace():
                    messages.append(_encode(only)[_UNQUOTED].join(around_text))
                    continue
                known, context = getattr(turn, "_encoded", None), (self, calling, own, position)
                if known is None or known[0] != context:
                    asked = self._asked(calling, own, position - 1) if calling else ()
                    encoded = self._user.encode(given, asked, bool(calling and calling.rejected), position)
                    known = turn._encoded = context, *encoded
                messages.append(known[1])
                media += known[2]
                calling = None
            elif isinstance(turn, AssistantTurn):
                if calling:
                    raise unanswered(calling.calls[0].id)
                data = turn._data
                if data.origin == origin and position >= first_own:
                    if data.restarts and position > first_own:
                        return self._encode(turns, self._last_restart(turns))
                    own = True
                elif data.origin and self._can_rebuild:
                    own = False
                else:  # A turn of format 1 names no origin, and some plans cannot rebuild, so the dialect decides.
                    own = data.dialect == self._dialect and (position >= first_own or data.text is None)
                if not own:
                    rebuilt = turn._rebuilt
                    if rebuilt is None or rebuilt[0] is not self or rebuilt[1] != position:
                        rebuilt = turn._rebuilt = self, position, self._rebuild(data, position)
                    messages.append(rebuilt[2])
                elif data.wire:
                    messages.append(data.wire)
                if data.calls:
                    calling = data
            else:
                raise InvalidRequest(f"a turn must be a User or an AssistantTurn, not {type(turn).__name__}")
        if calling:
            raise unanswered(calling.calls[0].id)
        if turns and not own and isinstance(last := turns[-1], AssistantTurn) and last._data.dialect:
            messages.append(self.text_turn("(continue)"))  # Only its writer can resume a turn that was paused or cut.
        if not messages:
            raise InvalidRequest("a request needs at least one turn")
        return b",".join(messages), media

    def own_turns(self, turns: Sequence[Turn]) -> dict[int, TurnData]:
        ours = self._origin, self._dialect
        return {
            position: turn._data
            for position, turn in enumerate(turns)
            if isinstance(turn, AssistantTurn) and (turn._data.origin or turn._data.dialect) in ours
        }

    def _last_restart(self, turns: Sequence[Turn]) -> int:
        return max(position for position, data in self.own_turns(turns).items() if data.restarts)

    def _asked(self, data: TurnData, own: bool, position: int) -> list[Asked]:
        if own:
            return [(call.id, _encode(call.id) if call.id_on_wire else None, _encode(call.name)) for call in data.calls]
        return [
            (call.id, _CALL_ID % (position, index) if self._sends_ids else None, _encode(call.name))
            for index, call in enumerate(data.calls)
        ]

    def _rebuild(self, data: TurnData, position: int) -> bytes:
        if data.text is None:
            raise InvalidRequest(
                f"a turn in the {data.dialect} dialect was saved by an earlier release without its text, "
                f"so it cannot go to a connection that speaks {self._dialect}"
            )
        if not data.calls:
            return _encode(data.text if data.text.strip() else NO_ANSWER)[_UNQUOTED].join(self._around_answer)
        (fill, later), calls = self._call_fills, []
        for index, call in enumerate(data.calls):
            call_id, name, arguments = _CALL_ID % (position, index), _encode(call.name), call.arguments
            calls.append(
                fill(
                    {"id": call_id, "name": name, "arguments": arguments.encode(), "argumentstext": _encode(arguments)}
                )
            )
            fill = later
        if data.text.strip():
            fill, text = self._fragments.fill("assistant", _FOREIGN), _encode(data.text)
        else:
            fill, text = self._only_calls, b'""'
        return fill({"text": text, "calls": b",".join(calls)})


def _alternating(turns: Sequence[Turn]) -> list[Turn]:
    """Starts with the user, joins the user's neighbouring turns, and keeps the model's apart."""
    joined: list[Turn] = []
    waiting: list[User] = []
    for turn in turns:
        if type(turn) is User:
            waiting.append(turn)
        elif len(waiting) == 1:
            joined += waiting.pop(), turn
        else:
            joined += _as_one(waiting) if waiting else User("(continue)" if joined else "(start)"), turn
            waiting.clear()
    return [*joined, _as_one(waiting)] if waiting else joined


def _as_one(turns: list[User]) -> User:
    return turns[0] if len(turns) == 1 else User(*[part for turn in turns for part in turn._given])
