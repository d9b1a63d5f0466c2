"""Replies, streams and schemas of the kinds that public bug reports describe. The bytes are model-written."""

import json
from pathlib import Path

import pytest

import llmvendor
from llmvendor import Reasoning, Request, StopReason, Tool, User
from support import WEATHER, chat, chat_call, delta, offline, plan_of, sse, streamed

ASK = Request([User("hi")], tools=[WEATHER])
OSLO, LIMA = '{"city":"Oslo"}', '{"city":"Lima"}'
DONE = sse(b"[DONE]")


def shipped(name, model="m"):
    account = '<variable name="CloudflareAccount" value="a"/>' if name == "cloudflare" else ""
    vendor = f'<llmvendor extends="{name}">{account}<models><model name="{model}"/></models></llmvendor>'
    return llmvendor.compile_string(f'<llm name="a" apikeyref="TEST_KEY" retries="0">{vendor}</llm>')


def read_stream(plan, *events):
    with offline(plan, *events)[0].stream(ASK) as stream:
        return list(stream.events()), stream.response


def cities(response):
    return [call.arguments["city"] for call in response.tool_calls]


def piece(arguments, name=None, index=0, **fields):
    return delta(tool_calls=[{"index": index, "function": {"name": name, "arguments": arguments}} | fields])


CALL_PIECES = {
    "the name in pieces": [piece("", "get_", id="a"), piece("", "weather"), piece(OSLO)],
    "all so far in each": [piece('{"ci', "get_weather", id="a"), piece('{"city":"O'), piece(OSLO)],
    "pieces, then all": [piece('{"ci', "get_weather", id="a"), piece('ty":'), piece(OSLO)],
    "an index for each piece": [piece("", "get_weather", id="a"), piece(OSLO, index=1, id="a")],
    "a new id on each piece": [piece("", "get_weather", id="a"), piece(OSLO[:4], id="b"), piece(OSLO[4:], id="c")],
    "an index only at first": [piece(OSLO[:4], "get_weather", id="a"), piece(OSLO[4:], index=None)],
    "a blank call": [piece(OSLO, "get_weather", id="a"), piece("", "", index=1, id="")],
    "a leaked token": [piece(OSLO, "get_weather<|channel|>commentary", id="a")],
}


@pytest.mark.parametrize("name", CALL_PIECES)
def test_one_call_in_odd_pieces(name):
    _, response = read_stream("openai-chat", *CALL_PIECES[name], delta(finish="tool_calls"), DONE)
    assert [(call.name, call.arguments_json) for call in response.tool_calls] == [("get_weather", OSLO)]


def test_a_call_in_the_older_form():
    reply = chat(None, "function_call", function_call={"name": "get_weather", "arguments": OSLO})
    assert cities(offline("openai-chat", reply)[0].complete(ASK)) == ["Oslo"]


def test_a_nested_object_that_starts_like_its_parent_is_no_repeat():
    llm, _ = offline("openai-chat", piece('{"a":', "any", id="a"), piece('{"a":1}'), piece("}"), DONE)
    with llm.stream(Request([User("hi")], tools=[Tool("any", "", {"type": "object"})])) as stream:
        assert stream.response.tool_calls[0].arguments == {"a": {"a": 1}}


@pytest.mark.parametrize(("finish", "expected"), [("tool_calls", ["Oslo"]), ("stop", [])])
def test_calls_in_a_second_choice_count_only_if_the_first_ends_for_them(finish, expected):
    reply = chat("One moment.", finish)
    reply["choices"].append({"message": {"tool_calls": [chat_call()]}, "finish_reason": "tool_calls"})
    assert cities(offline("openai-chat", reply)[0].complete(ASK)) == expected


def item(arguments, call_id="c"):
    return {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id, "name": "get_weather"} | {
        "arguments": arguments
    }


def event(kind, index=0, **fields):
    return sse({"type": f"response.{kind}", "output_index": index} | fields)


def completed(*output):
    return event("completed", response={"status": "completed", "output": output})


ADDED, ITEM_DONE = event("output_item.added", item=item("")), event("output_item.done", item=item(OSLO))
DELTA, BLANK_DONE = event("function_call_arguments.delta", delta=OSLO), event("output_item.done", item=item(""))
ARGUMENTS_DONE = event("function_call_arguments.done", arguments=OSLO)
RESPONSES_CALLS = {
    "only in arguments.done": [ADDED, ARGUMENTS_DONE, BLANK_DONE, completed(item(""))],
    "no item.done": [ADDED, ARGUMENTS_DONE, completed()],
    "only in deltas": [ADDED, DELTA, BLANK_DONE, completed()],
    "finished at the end": [ADDED, event("function_call_arguments.delta", delta=OSLO[:4]), completed(item(OSLO))],
    "never added": [DELTA, ARGUMENTS_DONE, ITEM_DONE, completed()],
    "done under another index": [ADDED, DELTA, event("output_item.done", 3, item=item(OSLO)), completed()],
    "another id at the end": [ADDED, DELTA, ITEM_DONE, completed(item(OSLO, "other"))],
}


@pytest.mark.parametrize("name", RESPONSES_CALLS)
def test_a_responses_call_has_its_arguments_wherever_they_come(name):
    _, response = read_stream("openai-responses", *RESPONSES_CALLS[name])
    assert cities(response) == ["Oslo"] and response.raw["output"] == [item(OSLO)]


def test_anthropic_blocks_that_share_an_index():
    def call(call_id, arguments):
        block = {"type": "tool_use", "id": call_id, "name": "get_weather", "input": {}}
        return sse({"type": "content_block_start", "index": 0, "content_block": block}) + sse(
            {"type": "content_block_delta", "index": 0, "delta": {"partial_json": arguments}}
        )

    end = sse({"type": "message_delta", "delta": {"stop_reason": "tool_use"}}) + sse({"type": "message_stop"})
    assert cities(read_stream("anthropic", call("a", OSLO), call("b", LIMA), end)[1]) == ["Oslo", "Lima"]


@pytest.mark.parametrize("written", ["2.50", "1e3", "-0", "1e400", "[1]", "true"])
def test_a_piece_that_a_server_parsed_is_kept_as_written(written):
    events = sse({"response": "x"}), sse(b'{"response": %b, "p": 1.0}' % written.encode()), DONE
    assert read_stream(shipped("cloudflare"), *events)[1].text == f"x{written}"


@pytest.mark.parametrize("size", [1, 3, 99])
@pytest.mark.parametrize(
    ("written", "reasoning", "text"),
    [
        ("<think>Let</think><think> me</think>\n<b>Hi", "Let me", "<b>Hi"),
        ("[THINK]hm [1][/THINK]Hi", "hm [1]", "Hi"),
        ("<|channel>thought\nhm<channel|>Hi", "hm", "Hi"),
        ("<think>hm</think> <", "hm", "<"),
        (" [1, 2]", "", " [1, 2]"),
    ],
)
def test_thinking_in_other_marks(written, reasoning, text, size):
    pieces = [delta(written[start : start + size]) for start in range(0, len(written), size)]
    events, response = read_stream("openai-chat", *pieces, delta(finish="stop"), DONE)
    assert "".join(each.text for each in events if isinstance(each, Reasoning)) == reasoning
    assert "".join(each.text for each in events if not isinstance(each, Reasoning)) == text
    assert (response.reasoning or "", response.text) == (reasoning, text)


@pytest.mark.parametrize(
    ("written", "text"),
    [("hm\n</think>\n\nHi", "Hi"), ("End with </think>\nthere", None), ("So:\n```\n</think>\n```", None)],
)
def test_a_closing_tag_on_its_own_line_ends_thinking(written, text):
    assert offline("openai-chat", chat(written))[0].interact("hi") == (text or written)


@pytest.mark.parametrize(
    "fields",
    [
        {"reasoning_text": "hm"},
        {"content": [{"type": "thinking", "thinking": "hm"}]},
        {"content": [{"type": "reasoning", "summary": [{"text": "hm"}]}]},
    ],
)
def test_reasoning_under_other_names(fields):
    reply = {"choices": [{"message": fields, "finish_reason": "stop"}]}
    assert offline("openai-chat", reply)[0].complete("hi").reasoning == "hm"
    assert read_stream("openai-chat", delta(**fields), delta("Hi", "stop"))[1].reasoning == "hm"


@pytest.mark.parametrize("key", ["provider", "data"])
def test_a_reply_that_a_gateway_put_under_one_key(key):
    response = offline("openai-chat", {"choices": None, key: chat("Hi", "length")})[0].complete("hi")
    assert (response.text, response.stop_reason, response.usage.output) == ("Hi", StopReason.MAX_TOKENS, 5)


@pytest.mark.parametrize("reasons", [("STOP", "MAX_TOKENS"), ("MAX_TOKENS", "STOP"), ("", "MAX_TOKENS")])
def test_a_gateways_stop_and_sentinel_do_not_hide_geminis_reason(reasons):
    events = [sse({"candidates": [{"content": {"parts": [{"text": "a"}]}, "finishReason": each}]}) for each in reasons]
    response = read_stream("google", *events, DONE)[1]
    assert (response.text, response.stop_reason) == ("aa", StopReason.MAX_TOKENS)


def test_a_gateways_sentinel_does_not_make_a_cut_stream_whole():
    with pytest.raises(llmvendor.Unavailable, match="cut"):
        read_stream("google", sse({"candidates": [{"content": {"parts": [{"text": "a"}]}}]}), DONE)


def test_dashscopes_plain_form():
    def plain(text, reason):
        return {"output": {"text": text, "finish_reason": reason}}

    plan = shipped("dashscope")
    _, in_pieces = read_stream(plan, sse(plain("H", "null")), sse(plain("i", "length")))
    for response in (in_pieces, offline(plan, plain("Hi", "length"))[0].complete("hi")):
        assert (response.text, response.stop_reason) == ("Hi", StopReason.MAX_TOKENS)


def test_dashscopes_models_that_see_go_to_their_own_route():
    table = json.loads((Path(__file__).parents[1] / "vendors/models/alibaba.json").read_text())["models"]
    xml = '<llm name="a" apikeyref="TEST_KEY"><llmvendor extends="dashscope"/></llm>'
    llm = llmvendor.connect(llmvendor.compile_string(xml), model="qwen-max")
    for model, facts in table.items():
        if "tools" in facts.get("has", ()) or "images" in facts.get("has", ()):
            route = "multimodal" if "images" in facts["has"] else "text"
            for stream in (False, True):
                assert (
                    llm.with_model(model).preview("hi", stream=stream).url.endswith(f"/{route}-generation/generation")
                )


def test_a_last_event_may_be_named_and_hold_no_object():
    rules = '<stream><on><append from="t" to="choices[0].message.content" emit="text"/><copy from="choices"/></on>'
    plan = plan_of("openai-chat", f'{rules}<end event="done"/></stream>')
    assert read_stream(plan, sse({"t": "Hi"}), b'event: done\ndata: "[DONE]"\n\n')[1].text == "Hi"
    with pytest.raises(llmvendor.Unavailable):
        streamed(offline(plan, sse({"t": "Hi"}), b'event: done\ndata: {"us')[0])


TEXT = {"type": "string"}
EITHER = [{"required": ["b"]}, {"required": ["c"]}]


@pytest.mark.parametrize(("vendor", "model"), [("moonshot", "m"), ("openrouter", "moonshotai/kimi-k3")])
@pytest.mark.parametrize(
    ("given", "sent"),
    [
        (
            TEXT | {"anyOf": [{"minLength": 2}, {"const": ""}]},
            {"anyOf": [TEXT | {"minLength": 2}, TEXT | {"const": ""}]},
        ),
        ({"enum": ["x", None]}, {"enum": ["x", None], "type": ["string", "null"]}),
        (
            {"type": "object", "properties": {}, "required": ["b"]},
            {"type": "object", "properties": {"b": {}}, "required": ["b"]},
        ),
        (
            {"type": "object", "properties": {"b": TEXT}, "anyOf": EITHER},
            {"type": "object", "properties": {"b": TEXT}}
            | {"description": 'Must also meet: {"anyOf":[{"required":["b"]},{"required":["c"]}]}'},
        ),
    ],
)
def test_what_a_schema_implies_is_spelt_out_for_kimi(vendor, model, given, sent):
    request = Request([User("hi")], tools=[Tool("t", "", {"type": "object", "properties": {"a": given}})])
    body = offline(shipped(vendor, model))[0].preview(request).body
    assert body["tools"][0]["function"]["parameters"]["properties"]["a"] == sent


def test_a_vendor_with_no_toolerror_says_it_in_the_text():
    xml = """<llm name="a"><llmvendor type="custom" endpoint="http://127.0.0.1:9/chat">
      <requesttemplate>{"messages": "%messages%"}</requesttemplate><responsetemplate>content</responsetemplate>
      <request>
        <assistant>[{"role": "assistant", "content": "%text%"}, "%calls%"]</assistant>
        <toolcall>{"role": "assistant", "call": {"name": "%name%", "with": "%arguments%"}}</toolcall>
        <tool>{"name": "%name%", "takes": "%schema%"}</tool><tools>{"functions": "%tools%"}</tools>
        <toolresult as="message">{"role": "function", "content": "%text%"}</toolresult>
      </request>
      <reply><toolcalls from="call" name="name" arguments="with"/><turn dialect="d" from="$"/></reply>
    </llmvendor></llm>"""
    turn = llmvendor.Assistant("", [llmvendor.ToolCall("c", "get_weather", {"city": "Oslo"})])
    request = ASK.followed_by(turn, User(llmvendor.ToolResult("c", "no city", is_error=True)))
    assert offline(llmvendor.compile_string(xml))[0].preview(request).body["messages"][1:] == [
        {"role": "assistant", "call": {"name": "get_weather", "with": {"city": "Oslo"}}},
        {"role": "function", "content": "Error: no city"},
    ]


@pytest.mark.parametrize("written", ["2.50", "1e3", "0.12345678901234567891"])
def test_a_whole_answer_that_a_server_parsed_is_kept_as_written(written):
    assert (
        offline(shipped("cloudflare"), b'{"result": {"response": %b}}' % written.encode())[0].interact("x") == written
    )


@pytest.mark.parametrize("score", ["0.90", "9e-1", "0.987654321098765432"])
def test_a_filter_compares_a_number_however_it_is_written(score):
    plan = plan_of("openai-chat", "<responsetemplate>c[?(@.score>0.5)].t</responsetemplate>")
    assert offline(plan, b'{"c": [{"score": %b, "t": "yes"}]}' % score.encode())[0].interact("x") == "yes"
