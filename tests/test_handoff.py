"""A conversation moves between vendors."""

import itertools
import json
import re

import pytest

import llmvendor
from llmvendor import Assistant, AssistantTurn, InvalidOutput, InvalidRequest, Request, ToolCall, ToolResult, User
from llmvendor.testing.canned import CannedExchange
from sdk_types import check_request
from support import (
    DIALECTS,
    ROOT,
    WEATHER,
    Canned,
    chat,
    chat_call,
    delta,
    descriptor,
    offline,
    plan_of,
    sent_body,
    streamed,
)

ASK = Request([User("Weather in Oslo?")], tools=[WEATHER])
SEAL = "c2VhbGVk"
ID = "functions.get_weather:0|" + "x" * 70
OSLO = {"city": "Oslo"}
CALL = ToolCall(ID, "get_weather", OSLO, '{"city":"Oslo"}')
SIGNED = {
    "openai-chat": chat("Looking.", "tool_calls", reasoning_content=SEAL, tool_calls=[chat_call(call_id=ID)]),
    "openai-responses": {
        "status": "completed",
        "output": [
            {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SEAL},
            {"type": "message", "content": [{"type": "output_text", "text": "Looking."}]},
            {"type": "function_call", "call_id": ID, "name": "get_weather", "arguments": CALL.arguments_json},
        ],
    },
    "anthropic": {
        "content": [
            {"type": "thinking", "thinking": "hm", "signature": SEAL},
            {"type": "text", "text": "Looking."},
            {"type": "tool_use", "id": ID, "name": "get_weather", "input": OSLO},
        ],
        "stop_reason": "tool_use",
    },
    "google": {
        "candidates": [
            {
                "content": {
                    "parts": [
                        {"text": "hm", "thought": True},
                        {"text": "Looking."},
                        {"functionCall": {"id": ID, "name": "get_weather", "args": OSLO}, "thoughtSignature": SEAL},
                    ]
                },
                "finishReason": "STOP",
            }
        ]
    },
    "bedrock": {
        "output": {
            "message": {
                "content": [
                    {"reasoningContent": {"reasoningText": {"text": "hm", "signature": SEAL}}},
                    {"text": "Looking."},
                    {"toolUse": {"toolUseId": ID, "name": "get_weather", "input": OSLO}},
                ]
            }
        },
        "stopReason": "tool_use",
    },
    "cohere": {
        "message": {
            "content": [{"type": "text", "text": "Looking."}],
            "tool_plan": SEAL,
            "tool_calls": [chat_call(call_id=ID)],
        },
        "finish_reason": "TOOL_CALL",
    },
    "ollama": {
        "message": {
            "content": "Looking.",
            "thinking": SEAL,
            "tool_calls": [{"id": ID, "function": {"name": "get_weather", "arguments": OSLO}}],
        },
        "done_reason": "stop",
    },
}


def signed_turn(dialect, plan=None):
    return offline(plan or dialect, SIGNED[dialect])[0].complete(ASK).assistant_turn


def two_steps(turn):
    """The vendor has used one id twice."""
    return ASK.followed_by(turn, User(ToolResult(ID, "rain")), turn, User(ToolResult(ID, "sun")))


def vendor(name, model="m"):
    return llmvendor.compile_string(
        f'<llm name="a" apikeyref="TEST_KEY"><llmvendor extends="{name}"><models><model name="{model}"/></models>'
        "</llmvendor></llm>"
    )


@pytest.mark.parametrize(("source", "target"), list(itertools.product(DIALECTS, repeat=2)))
def test_a_tool_loop_goes_on_elsewhere(source, target):
    turn, plan = signed_turn(source), plan_of(target, model="other")
    assert (turn.text, turn.tool_calls) == ("Looking.", (CALL,))
    body = sent_body(plan, two_steps(turn))
    check_request(target, body)
    text = json.dumps(body)
    assert (SEAL in text, "hm" in text, ID in text, text.count("Looking."), text.count("Oslo")) == (*[False] * 3, 2, 3)
    first, its_result, second, last = re.findall(r'(?:id|Id)": "([A-Za-z0-9]{9})"', text)
    assert first == its_result != second == last
    assert sent_body(plan, two_steps(AssistantTurn.from_json(turn.to_json()))) == body
    assert sent_body(plan, two_steps(Assistant("Looking.", [CALL]))) == body


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_origin_gets_its_signatures_back_after_a_detour(dialect):
    request = two_steps(signed_turn(dialect))
    before = sent_body(dialect, request)
    sent_body(plan_of(dialect, model="other"), request)
    assert sent_body(dialect, request) == before
    assert json.dumps(before).count(SEAL) == 2


@pytest.mark.parametrize(
    ("change", "kept"),
    [({"name": "renamed"}, True), ({"url": "http://127.0.0.1:10"}, False), ({"attributes": 'apikeyref="K2"'}, False)],
)
def test_another_host_or_key_is_somebody_else(change, kept, monkeypatch):
    monkeypatch.setenv("K2", "another-key")
    body = sent_body(llmvendor.compile_string(descriptor(**change)), two_steps(signed_turn("openai-chat")))
    assert (SEAL in json.dumps(body)) == kept


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("text", ["", " \n"])
def test_a_turn_with_no_text_has_no_blank_part(dialect, text):
    turns = Assistant(text, [CALL]), User(ToolResult(ID, "sun")), Assistant(text), User("And?")
    body = sent_body(dialect, ASK.followed_by(*turns))
    check_request(dialect, body)
    assert not re.search(r'"text": "( \\n)?"', json.dumps(body))
    assert json.dumps(body).count("(no answer)") == 1


def test_gemini_3_gets_a_stand_in_signature_on_each_first_call():
    second = ToolCall("b", "get_weather", OSLO, "")
    request = ASK.followed_by(Assistant("", [CALL, second]), User(ToolResult("b", "x"), ToolResult(ID, "y")))
    for model, signed in (("gemini-3.8-flash", [True, False]), ("gemini-2.5-flash", [False, False])):
        parts = sent_body(plan_of("google", model=model), request)["contents"][1]["parts"]
        assert ["thoughtSignature" in part for part in parts] == signed
    calls = sent_body(vendor("gemini-openai", "gemini-3.8-flash"), request)["messages"][1]["tool_calls"]
    assert ["extra_content" in call for call in calls] == [True, False]


def test_only_vendors_that_want_reasoning_get_a_blank_one():
    request = two_steps(signed_turn("openai-chat"))
    assert sent_body(vendor("deepseek", "deepseek-v4-pro"), request)["messages"][1]["reasoning_content"] == " "
    assert "reasoning_content" not in sent_body(vendor("groq", "openai/gpt-oss-120b"), request)["messages"][1]


def test_bedrock_gets_alternating_roles_and_stand_in_tools():
    turns = [Assistant("Hello."), User("a"), User("b"), Assistant("One."), Assistant("", [CALL])]
    body = sent_body("bedrock", Request([*turns, User(ToolResult(ID, "")), User("c")]))
    check_request("bedrock", body)
    assert [each["role"] for each in body["messages"]] == ["user", "assistant"] * 3 + ["user"]
    assert [tool["toolSpec"]["name"] for tool in body["toolConfig"]["tools"]] == ["get_weather"]
    assert body["messages"][-1]["content"][0]["toolResult"]["content"] == [{"text": "(no output)"}]


def test_bedrock_gets_a_long_run_of_user_turns_as_one_without_copying_it_for_each(monkeypatch):
    texts, copied, build = [str(number) for number in range(500)], [], User.__init__
    request = Request(map(User, texts))
    monkeypatch.setattr(User, "__init__", lambda turn, *parts: copied.extend(parts) or build(turn, *parts))
    [message] = sent_body("bedrock", request)["messages"]
    assert [part["text"] for part in message["content"]] == copied == texts


def test_an_invalid_call_is_repaired_elsewhere():
    reply = chat(None, "tool_calls", tool_calls=[chat_call(), chat_call(arguments='{"ci', call_id="call_2")])
    with pytest.raises(InvalidOutput) as caught:
        offline("openai-chat", reply)[0].complete(ASK)
    turn = caught.value.assistant_turn
    assert [call.id for call in turn.tool_calls] == ["call_1"]
    body = sent_body("anthropic", ASK.followed_by(turn, User(ToolResult("call_1", "sun"))))
    assert [call["input"] for call in body["messages"][1]["content"]] == [OSLO, {}]
    assert [result.get("is_error") for result in body["messages"][2]["content"]] == [None, True]


def test_a_call_that_may_have_been_cut_is_not_among_a_turns_calls():
    reply = chat(None, "length", tool_calls=[chat_call("f", '{"a":1}'), chat_call("f", "", "call_2")])
    response = offline("openai-chat", reply)[0].complete(Request(ASK.turns, tools=[llmvendor.Tool("f", "", {})]))
    assert response.assistant_turn.tool_calls == response.tool_calls == (ToolCall("call_1", "f", {"a": 1}, '{"a":1}'),)


def test_a_custom_vendor_needs_no_fragment_for_it():
    plan = llmvendor.compile_file(ROOT / "golden/custom/descriptor.xml", root=ROOT)
    _, turn, result, *_ = sent_body(plan, two_steps(signed_turn("anthropic")))["history"]
    call = {"call": result["call"], "function": "get_weather", "with": OSLO}
    assert turn == {"from": "engine", "blocks": [{"text": "Looking."}, call]}


@pytest.mark.parametrize("dialect", ["anthropic", "openai-chat", "ollama", "cohere", "bedrock", "google"])
def test_derived_fragments_match_the_written_ones(dialect):
    from llmvendor.lowering.assistant import derived_fragments

    plan = plan_of(dialect)
    written = {each.kind: each.json.tree() for each in plan.request.fragments if each.kind in ("assistant", "toolcall")}
    derived = {each.kind: each.json.tree() for each in derived_fragments(plan.reply)}
    if dialect == "cohere":  # Its <toolcalls> gives no defaults.
        del written["toolcall"]["type"]
    assert derived == written


def test_a_layer_with_a_dialect_of_its_own_rebuilds_turns_in_it():
    plan = plan_of("ollama", '<reply><turn dialect="own" from="message">{"role": "bot"}</turn></reply>')
    assert sent_body(plan, Request([User("a"), Assistant("b")]))["messages"][1] == {"role": "bot", "content": "b"}


class BindsThinking(Canned):
    """Refuses a signature that it made under another system prompt."""

    def send(self, address, body, timeout, runtime):
        self.sent.append(request := json.loads(body))
        if set(re.findall(r'"signature":"(\w+)"', body.decode())) - {request["system"]}:
            error = {"type": "invalid_request_error", "message": "Invalid `signature` in `thinking` block."}
            return CannedExchange(400, {}, [json.dumps({"error": error}).encode()])
        return CannedExchange(200, {}, [json.dumps(SIGNED["anthropic"]).replace(SEAL, request["system"]).encode()])


def test_the_system_prompt_can_change_under_signed_thinking():
    llm, turns = llmvendor.connect(plan_of("anthropic"), transport=(claude := BindsThinking())), list(ASK.turns)
    for system in ("old", "old", "new", "new", "new"):
        turn = llm.complete(Request(turns, system, [WEATHER])).assistant_turn
        turns += [AssistantTurn.from_json(turn.to_json()), User(ToolResult(ID, "sun"))]
    assert [json.dumps(body).count('"signature"') for body in claude.sent] == [0, 1, 2, 0, 1, 2]
    assert claude.sent[5]["messages"][:5] == claude.sent[3]["messages"]


def test_a_route_and_a_stream_try_again_without_signatures():
    route = '<llm name="r"><route><use llm="main"/></route></llm>'
    plan = llmvendor.compile_string(f"<psySpec>{descriptor(dialect='anthropic', name='main')}{route}</psySpec>", "r")
    llm = llmvendor.connect(plan, transport=(claude := BindsThinking()))
    assert streamed(llm, Request(two_steps(signed_turn("anthropic")).turns, "new", [WEATHER])).text == "Looking."
    assert [SEAL in json.dumps(body) for body in claude.sent] == [True, False]


def test_a_refusal_that_rebuilding_does_not_cure_is_raised():
    for message, tries in (("bad signature", 2), ("bad temperature", 1)):
        llm, transport = offline("anthropic", {"error": {"message": message}}, status=400)
        with pytest.raises(InvalidRequest, match=message):
            llm.complete(two_steps(signed_turn("anthropic")))
        assert len(transport.sent) == tries


def in_format_1(turn):
    stored = json.loads(turn.to_json())
    calls = [{key: call[key] for key in ("id", "name", "id_on_wire")} for call in stored["calls"]]
    return {key: stored[key] for key in ("dialect", "messages", "rejected")} | {"format": 1, "calls": calls}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_turn_of_format_1_goes_whole_to_its_dialect_and_rebuilt_to_others(dialect):
    turn = AssistantTurn.from_json(json.dumps(in_format_1(signed_turn(dialect))))
    assert (turn.text, turn.tool_calls) == ("Looking.", (CALL,))
    assert AssistantTurn.from_json(turn.to_json()) == turn
    for target in DIALECTS:
        assert (SEAL in json.dumps(sent_body(plan_of(target, model="other"), two_steps(turn)))) == (target == dialect)


def test_a_turn_of_format_1_in_an_unknown_dialect_stays_there():
    turn = AssistantTurn.from_json(json.dumps(in_format_1(signed_turn("anthropic")) | {"dialect": "acme"}))
    with pytest.raises(InvalidRequest, match="earlier release"):
        offline("anthropic")[0].complete(two_steps(turn))


def test_a_plan_of_format_1_keeps_its_dialect_and_says_what_it_lacks():
    plan = llmvendor.load_plan(ROOT / "golden/stored/plan-1.json")
    assert SEAL in json.dumps(sent_body(plan, two_steps(signed_turn("anthropic"))))
    assert "cGl4" in json.dumps(sent_body(plan, Request([User(llmvendor.Image(b"pix", "image/png"))])))
    for request in (two_steps(signed_turn("google")), Request([User(llmvendor.Document(b"%PDF-", "application/pdf"))])):
        with pytest.raises(InvalidRequest, match="compile it again"):
            offline(plan)[0].complete(request)


@pytest.mark.parametrize("turn", [Assistant(3), Assistant("", [{"id": "a"}]), Assistant("", [CALL, CALL])])
def test_a_written_turn_is_checked_by_the_call(turn):
    with pytest.raises(InvalidRequest, match="of an Assistant"):
        offline("anthropic")[0].complete(ASK.followed_by(turn, User("x")))


@pytest.mark.parametrize("answer", [[], [{"type": "text", "text": "Sun."}]])
def test_thinking_that_is_streamed_as_parts_goes_back_as_a_whole_reply_has_it(answer):
    def thought(text, **more):
        return {"type": "thinking", "thinking": [{"type": "text", "text": text}]} | more

    pieces = [delta(""), delta([thought("Let me")]), delta([thought(" see.", signature=SEAL)])]
    pieces += [delta([{"type": "text", "text": "Su"}]), delta("n.")] if answer else []
    response = streamed(offline("openai-chat", *pieces, delta(tool_calls=[chat_call()], finish="stop"))[0], ASK)
    body = sent_body("openai-chat", ASK.followed_by(response.assistant_turn, User(ToolResult("call_1", "x"))))
    assert body["messages"][1]["content"] == [thought("Let me see.", signature=SEAL), *answer]
    assert response.reasoning == "Let me see."
