"""An odd but complete reply is read, and a broken one is never a success."""

import base64
import json
import time
from email.utils import formatdate

import pytest

import llmvendor
from llmvendor import (
    Authentication,
    InvalidOutput,
    InvalidRequest,
    QuotaExhausted,
    RateLimited,
    Request,
    Unavailable,
    User,
)
from support import WEATHER, chat, chat_stream, delta, frame, offline, sse, streamed


def gemini(text, **more):
    return {"candidates": [{"content": {"parts": [{"text": text}]}} | more]}


def lines(*events):
    return b"".join(json.dumps(event).encode() + b"\n" for event in events)


CHAT = b"".join(chat_stream("a", "b"))
CLAUDE_EVENTS = [
    {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": "a"}},
    {"type": "content_block_delta", "index": 0, "delta": {"text": "b"}},
    {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
    {"type": "message_stop"},
]
CLAUDE = b"".join(map(sse, CLAUDE_EVENTS))
CONVERSE = frame("contentBlockDelta", {"contentBlockIndex": 0, "delta": {"text": "ab"}}) + frame(
    "messageStop", {"stopReason": "end_turn"}
)
ARRAY = json.dumps([gemini("a"), gemini("b", finishReason="STOP") | {"x": '}\\"{'}], indent=1).encode()
OLLAMA = lines({"message": {"content": "a"}, "done": False}, {"message": {"content": "b"}, "done": True})

ODD = {
    "bom": ("openai-chat", b"\xef\xbb\xbf" + CHAT),
    "cr only": ("openai-chat", CHAT.replace(b"\n", b"\r")),
    "no blank lines": ("openai-chat", CHAT.replace(b"\n\n", b"\n")),
    "no last newline": ("openai-chat", delta("ab", "stop").strip()),
    "comments and fields": (
        "openai-chat",
        b": hi\nid: 1\nretry: 5\n\nevent: ping\ndata: alive\n\ndata: null\n\ndata: ping\n\n" + CHAT,
    ),
    "data over lines": (
        "openai-chat",
        b'data: {"choices":\r\n: x\r\ndata: [{"delta":{"content":"ab"}}]}\r\n\r\ndata: [DONE]\r\n\r\n',
    ),
    "garbage after the end": ("openai-chat", CHAT + b"data: {oops\n\n"),
    "a second choice": ("openai-chat", sse({"choices": [{"index": 1, "delta": {"content": "z"}}]}) + CHAT),
    "whole": ("openai-chat", json.dumps(chat("ab"), indent=1).encode()),
    "null error": ("openai-chat", json.dumps(chat("ab") | {"error": None}).encode()),
    "unknown stop": ("openai-chat", json.dumps(chat("ab", "novel")).encode()),
    "unknown event": ("anthropic", sse({"type": "novel", "index": 0}) + CLAUDE),
    "array": ("google", ARRAY),
    "frames": ("bedrock", frame("novel", {}) + CONVERSE),
    "lines": ("ollama", b"\r\n" + OLLAMA.strip()),
    "no deltas": (
        "openai-responses",
        sse({"type": "response.completed", "response": {"output": [{"type": "message", "content": [{"text": "ab"}]}]}}),
    ),
}
BROKEN = {
    "empty": ("openai-chat", b"", Unavailable),
    "only the sentinel": ("openai-chat", sse(b"[DONE]"), Unavailable),
    "empty object": ("openai-chat", b"{}", Unavailable),
    "no choices": ("openai-chat", b'{"choices": []}', Unavailable),
    "another api": ("anthropic", json.dumps(chat()).encode(), Unavailable),
    "bad event": ("openai-chat", delta("a") + b"data: {oops\n\n" + CHAT, Unavailable),
    "bad utf-8": ("openai-chat", CHAT.replace(b'"a"', b'"\xff"'), Unavailable),
    "deep": ("openai-chat", b'{"a":' + b"[" * 100_000, Unavailable),
    "finish error": ("openai-chat", delta("a", "error") + sse(b"[DONE]"), Unavailable),
    "error event": ("openai-chat", delta("a") + b"event: error\ndata: gone\n\n" + sse(b"[DONE]"), Unavailable),
    "error line of its own": ("openai-chat", delta("a") + b'error: {"code": 400}\n\n' + sse(b"[DONE]"), InvalidRequest),
    "error object": (
        "openai-chat",
        delta("a") + sse({"object": "error", "message": "x"}) + sse(b"[DONE]"),
        Unavailable,
    ),
    "error in a choice": ("openai-chat", sse({"choices": [{"error": {"code": 429}}]}) + sse(b"[DONE]"), RateLimited),
    "only a role": ("openai-chat", delta("", role="assistant") + sse(b"[DONE]"), Unavailable),
    "calls that never came": ("openai-chat", delta(finish="tool_calls"), InvalidOutput),
    "failed with no reason": ("openai-responses", sse({"type": "response.failed", "response": {}}), Unavailable),
    "one line of several": ("ollama", lines({"message": {"content": "a"}, "done": False}), Unavailable),
    "quota": ("openai-chat", sse({"error": {"type": "insufficient_quota", "code": "x"}}), QuotaExhausted),
    "wrapped error": ("openai-chat", b'[{"error": {"code": 400, "message": "no"}}]', InvalidRequest),
    "flat error": ("openai-responses", sse({"type": "error", "code": "rate_limit_exceeded"}), RateLimited),
    "failed": (
        "openai-responses",
        sse({"type": "response.failed", "response": {"error": {"code": "invalid_prompt"}}}),
        InvalidRequest,
    ),
    "queued": ("openai-responses", b'{"status": "queued", "output": []}', Unavailable),
    "key in stream": ("anthropic", sse({"type": "error", "error": {"type": "authentication_error"}}), Authentication),
    "enforcement": ("anthropic", b'{"content": [], "stop_reason": "schema_enforcement_failed"}', InvalidOutput),
    "malformed call": ("google", sse(gemini("", finishReason="MALFORMED_FUNCTION_CALL")), InvalidOutput),
    "checksum": ("bedrock", CONVERSE.replace(b'"ab"', b'"ax"'), Unavailable),
    "exception": ("bedrock", frame("validationException", {"message": "no"}, "exception"), InvalidRequest),
    "error line": ("ollama", lines({"message": {"content": "a"}}, {"error": "out of memory"}), Unavailable),
}


def splits(body):
    return [[body], [body[at : at + 1] for at in range(len(body))]]


@pytest.mark.parametrize("name", ODD)
def test_an_odd_reply_is_read(name):
    dialect, body = ODD[name]
    for chunks in splits(body):
        assert streamed(offline(dialect, *chunks)[0]).text == "ab"


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_reply_is_an_error(name):
    dialect, body, error = BROKEN[name]
    for chunks in splits(body):
        for call in (streamed, lambda llm: llm.complete("hi")):
            with pytest.raises(error):
                call(offline(dialect, *chunks)[0])


@pytest.mark.parametrize(
    ("dialect", "body"), [("anthropic", CLAUDE), ("bedrock", CONVERSE), ("google", ARRAY), ("ollama", OLLAMA)]
)
def test_a_stream_cut_at_any_byte_is_an_error(dialect, body):
    for size in range(len(body.rstrip(b"\n"))):
        with pytest.raises(Unavailable):
            streamed(offline(dialect, body[:size])[0])


def test_a_blocking_call_reads_a_stream():
    assert offline("openai-chat", CHAT)[0].interact("hi") == offline("ollama", OLLAMA)[0].interact("hi") == "ab"


def test_lines_that_are_labelled_as_json_are_still_lines():
    headers = {"content-type": "application/json"}
    for chunks in (*splits(OLLAMA), [lines({"message": {"content": "ab"}, "done_reason": "stop"})]):
        assert streamed(offline("ollama", *chunks, headers=headers)[0]).text == "ab"


def test_a_surrogate_pair_may_be_cut_between_events():
    assert (
        streamed(offline("openai-chat", *chat_stream("a\ud83d", "\ude00b\\ud800", "\udc00"))[0]).text
        == "a😀b\\ud800\ufffd"
    )


def test_pieces_before_a_failure_are_delivered():
    pieces = []
    with pytest.raises(RateLimited):
        offline("openai-chat", delta("a") + sse({"error": {"code": 429}}))[0].interact_stream("hi", pieces.append)
    assert pieces == ["a"]


def test_claude_through_invoke_model():
    xml = '<llm name="a" apikeyref="TEST_KEY"><llmvendor extends="bedrock-claude"><models><model name="claude:0/z"/></models></llmvendor></llm>'
    frames = [
        frame("chunk", {"bytes": base64.b64encode(json.dumps(event).encode()).decode()}) for event in CLAUDE_EVENTS
    ]
    llm, transport = offline(llmvendor.compile_string(xml), *frames)
    assert streamed(llm).text == "ab"
    assert transport.address.url.endswith(".amazonaws.com/model/claude%3A0%2Fz/invoke-with-response-stream")
    assert set(transport.sent[0]) == {"anthropic_version", "max_tokens", "messages"}


@pytest.mark.parametrize(
    ("dialect", "status", "headers", "body", "error", "wait"),
    [
        ("openai-chat", 402, {}, {}, QuotaExhausted, None),
        ("openai-chat", 429, {}, {"error": {"type": "insufficient_quota"}}, QuotaExhausted, None),
        ("openai-chat", 429, {"retry-after-ms": "250", "retry-after": "1"}, {}, RateLimited, 0.25),
        ("openai-chat", 429, {"retry-after": "soon"}, {}, RateLimited, None),
        ("openai-chat", 408, {}, b"<html>", Unavailable, None),
        ("openai-chat", 422, {}, {"detail": [{"msg": "bad"}]}, InvalidRequest, None),
        ("openai-responses", 400, {}, {"error": "Incorrect API key provided"}, Authentication, None),
        (
            "anthropic",
            429,
            {},
            {"error": {"details": {"error_code": "enforced_spend_limit_reached"}}},
            QuotaExhausted,
            None,
        ),
        ("google", 429, {}, {"error": {"details": [{}, {"retryDelay": "37s"}]}}, RateLimited, 37),
        (
            "bedrock",
            429,
            {"x-amzn-errortype": "ModelNotReadyException:x", "x-amz-retry-after": "500"},
            {},
            Unavailable,
            0.5,
        ),
        ("bedrock", 400, {"x-amzn-errortype": "ServiceQuotaExceededException"}, {}, QuotaExhausted, None),
        ("bedrock", 424, {}, {}, Unavailable, None),
    ],
)
def test_errors_are_classed_by_the_vendors_file(dialect, status, headers, body, error, wait):
    ids = {"x-request-id": "r1", "x-amzn-requestid": "r1"}
    with pytest.raises(llmvendor.LLMError) as caught:
        offline(dialect, body, status=status, headers=headers | ids)[0].complete("hi")
    assert (type(caught.value), caught.value.status, caught.value.retry_after, caught.value.request_id) == (
        error,
        status,
        wait,
        "r1",
    )


def test_a_wait_may_be_a_date():
    with pytest.raises(RateLimited) as caught:
        offline("openai-chat", {}, status=429, headers={"retry-after": formatdate(time.time() + 3600, usegmt=True)})[
            0
        ].complete("hi")
    assert 3500 < caught.value.retry_after <= 3600


def test_every_error_code_has_wording():
    assert len({llmvendor.result_text(code) for code in llmvendor.ErrorCode}) == len(llmvendor.ErrorCode)


def test_a_responses_stream_that_misses_events_still_gives_the_whole_turn():
    call = {"type": "function_call", "call_id": "c", "name": "get_weather", "arguments": '{"city": "Oslo"}'}
    events = [
        {"type": "response.output_item.done", "item": {"type": "reasoning"}},
        {"type": "response.output_text.delta", "delta": "Looking."},
        {"type": "response.completed", "response": {"output": [{"type": "reasoning"}, call]}},
    ]
    response = streamed(offline("openai-responses", *map(sse, events))[0], Request([User("x")], tools=[WEATHER]))
    assert (response.text, len(response.tool_calls), "Looking." in response.assistant_turn.to_json()) == (
        "Looking.",
        1,
        True,
    )


def test_an_incomplete_response_is_cut_off_whatever_its_reason():
    reply = {"status": "incomplete", "incomplete_details": {"reason": "novel"}, "output": []}
    assert offline("openai-responses", reply)[0].complete("x").stop_reason == "max_tokens"


@pytest.mark.parametrize(
    ("deltas", "content"),
    [
        (
            [{"reasoningContent": {"signature": "s"}}, {"text": "a"}],
            [{"reasoningContent": {"reasoningText": {"signature": "s", "text": ""}}}, {"text": "a"}],
        ),
        ([{"reasoningContent": {"text": "cut"}}, {"text": "\n"}], [{"text": "(no answer)"}]),
    ],
)
def test_what_converse_would_refuse_does_not_go_back(deltas, content):
    frames = [frame("contentBlockDelta", {"contentBlockIndex": n, "delta": each}) for n, each in enumerate(deltas)]
    response = streamed(offline("bedrock", *frames, frame("messageStop", {"stopReason": "max_tokens"}))[0])
    assert json.loads(response.assistant_turn.to_json())["messages"][0]["content"] == content
