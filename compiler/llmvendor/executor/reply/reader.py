"""Reads a reply into a Response, validating tool calls and the structured answer. No I/O."""

from typing import Any

from msgspec.structs import replace

from llmvendor.errors import InvalidOutput, Unavailable
from llmvendor.executor.reply.fold import reshaper
from llmvendor.executor.reply.output import invalid_calls, read_calls, read_structured
from llmvendor.executor.reply.paths import Every, First, every, search
from llmvendor.executor.reply.stops import CUT_OFF, Stops, from_reply
from llmvendor.executor.reply.tags import closings, split_text
from llmvendor.executor.reply.turn import turn_writer
from llmvendor.executor.request.features import Expected
from llmvendor.messages.numbers import NUMBER_TYPES, as_text
from llmvendor.messages.response import Response, StopReason, Usage
from llmvendor.messages.turn import AssistantTurn
from llmvendor.plan.reply import StopRules
from llmvendor.plan.types import Plan


class Reader:
    def __init__(self, plan: Plan) -> None:
        self._rules = rules = plan.reply
        self._reshape = reshaper(rules.reshape) if rules.reshape else None
        self._calls = rules.calls.path if rules.calls else ()
        stop = rules.stop or StopRules((), ())
        self._stops = Stops(stop)
        words = Every(rules.text, str), Every(rules.reasoning, str), Every(self._calls)
        self._parts = search((*words, Every(stop.path), First(stop.refused), First(rules.model)))
        self._write_turn = turn_writer(plan)

    def has_calls(self, reply: Any) -> bool:
        return bool(every(self._calls)(reply))

    def turn_of(self, text: str) -> AssistantTurn:
        """The turn for an output that came in an error, with no reply around it."""
        return self._write_turn({}, "", text, (), False, None)

    def _reasoning(self, reply: Any) -> str:
        """Some servers send the same reasoning under two names."""
        return "".join(dict.fromkeys("".join(every((route,), str)(reply)) for route in self._rules.reasoning))

    def _answer(self, reply: Any, text: str) -> str:
        """The text that holds a structured answer. A chat template may have opened a tag that the model only closes."""
        tags = self._rules.reasoning_tags
        text = split_text("".join(every(self._rules.answer, str)(reply)), tags, True)[1] or text
        for closing in closings(tags).values():
            text = text.partition(f"{closing}\n")[2].strip() or text  # JSON holds no such line break.
        return text

    def _parsed_text(self, reply: Any, expected: Expected) -> str:
        """Some servers parse an answer that looks like JSON. Under a path of the user's own, that may be a mistake."""
        if self._rules.text_required and not expected.answer:
            return ""
        kinds = (dict, bool, *NUMBER_TYPES) if expected.answer else (bool, *NUMBER_TYPES)
        values = [value for value in every(self._rules.text)(reply) if type(value) in kinds]
        return as_text(values[0]) if values else ""

    def read(
        self, reply: Any, expected: Expected, model: str | None, usage: Usage | None, seen: str, max_tokens: int
    ) -> Response:
        """`seen` is the text that a stream has delivered."""
        limit_used_up = usage is not None and 0 < usage.output == max_tokens
        try:
            return self._read(reply, expected, model, usage, seen, limit_used_up)
        except InvalidOutput as error:
            if limit_used_up:  # Some servers report a cut call as a finished one.
                error.args = (f"{error} (the output used all {max_tokens} tokens, so most likely {CUT_OFF})",)
            raise

    def _read(
        self, reply: Any, expected: Expected, model: str | None, usage: Usage | None, seen: str, limit_used_up: bool
    ) -> Response:
        if self._reshape:
            self._reshape(reply)
        texts, thoughts, items, reasons, refused, reported = self._parts(reply)
        rules, own_text = self._rules, "".join(texts)
        found = own_text or "".join(every(rules.spare_text, str)(reply))
        reasoning, text = split_text(found, rules.reasoning_tags, not seen)
        if not texts and not found:
            text = self._parsed_text(reply, expected)
        if not text.startswith(seen):
            text = seen
        if thoughts:
            reasoning = self._reasoning(reply) or reasoning
        stated, meaning = self._stops.read(reply, reasons, refused, limit_used_up)
        if meaning == "tool_use":
            meaning = None if items or text else "invalid_output"
        calls, opened, faults = read_calls(rules.calls, items, expected) if items and rules.calls else ((), (), ())
        if not (text or items or meaning) and (not texts if rules.text_required else not stated):
            missed = "has no text where <responsetemplate> points" if rules.text_required else "holds no answer"
            error = Unavailable(f"the reply {missed}; `llmvendor probe` shows what it has", not rules.text_required)
            raise from_reply(error, reply)
        answer = self._answer(reply, text) if expected.answer else ""
        if meaning == "max_tokens" and opened and opened[-1].arguments == "{}":  # It may have been cut before them.
            calls = tuple(call for call in calls if call.id != opened[-1].id)
            opened = (*opened[:-1], replace(opened[-1], valid=False))
        turn = self._write_turn(reply, own_text, text, opened, bool(faults) or meaning not in (None, "paused"), model)
        if meaning == "invalid_output":
            message = f"the model's output is unusable: it stopped with {stated.partition(':')[0]}"
            raise from_reply(InvalidOutput(message, faults[0].raw if faults else text, turn), reply, stated)
        if faults and meaning in (None, "paused"):
            raise invalid_calls(faults, turn)
        structured = structured_json = None
        if meaning == "max_tokens":
            stop = StopReason.MAX_TOKENS
        elif calls:
            stop = StopReason.TOOL_USE
        elif meaning:
            stop = StopReason(meaning)
        else:
            stop = StopReason.END_TURN
            if expected.must_call:
                raise InvalidOutput("a tool call was required, and the model answered without one", text, turn)
            if expected.answer:
                structured, structured_json = read_structured(answer, expected, turn)
        model = reported if reported and type(reported) is str else model
        return Response(text, calls, structured, structured_json, stop, usage, model, turn, reasoning or None)
