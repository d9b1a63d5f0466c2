"""Stand-ins for a vendor, for the tests of programs that use llmvendor."""

from llmvendor.testing.cassette import Cassette, ReplayMiss
from llmvendor.testing.fake import FakeLLM, Reply, ScriptExhausted, cut_off, refusal, structured, tool_call, tool_calls

__all__ = [
    "Cassette",
    "FakeLLM",
    "ReplayMiss",
    "Reply",
    "ScriptExhausted",
    "cut_off",
    "refusal",
    "structured",
    "tool_call",
    "tool_calls",
]
