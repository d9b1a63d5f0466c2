"""Conversations that are saved, opened and imported, and the doubles that take them."""

import dataclasses
import json
import pickle

import pytest
from msgspec.structs import replace

from llmvendor import (
    Assistant,
    AssistantTurn,
    Audio,
    Document,
    Image,
    InvalidRequest,
    RateLimited,
    Request,
    Tool,
    ToolCall,
    ToolResult,
    User,
    compile_string,
)
from llmvendor.host import Host
from llmvendor.testing import Cassette, FakeLLM, ReplayMiss
from support import CITY, DIALECTS, ROOT, WEATHER, chat, chat_call, descriptor, sent_body
from test_handoff import CALL, ID, SEAL, in_format_1, signed_turn, two_steps

PAPER = Document(b"%PDF-1.4", "application/pdf", "a.pdf")
FIXTURE = ROOT / "golden/stored/request-1.json"


def whole_request():
    turns = [
        User("Read this.", PAPER, Image.from_url("https://example.com/a.png")),
        signed_turn("anthropic"),
        User(ToolResult(ID, "Sun.", media=[Image(b"pixels", "image/png")]), "Go on."),
        Assistant("Once more.", [CALL]),
        User(ToolResult(ID, "No data.", True)),
    ]
    return Request(turns, "Be brief.", [WEATHER], "none", CITY, 100, {"temperature": 0.5, "cache": True})


@pytest.mark.parametrize("choice", ["auto", "required", WEATHER])
def test_a_request_survives_storage(choice):
    request = replace(whole_request(), tool_choice=choice).followed_by(Assistant("Ok."), User(Audio(b"x", "audio/wav")))
    opened = Request.from_json(request.to_json())
    assert opened == request == pickle.loads(pickle.dumps(request))
    assert opened.to_json() == request.to_json()
    assert [type(turn) for turn in opened.turns] == [type(turn) for turn in request.turns]


def test_what_format_1_stored_still_opens():
    opened = Request.from_json(FIXTURE.read_bytes())
    assert opened == whole_request()
    assert SEAL in json.dumps(sent_body("anthropic", opened))


def test_types_and_functions_are_saved_as_schemas_and_can_be_given_again():
    @dataclasses.dataclass
    class Place:
        city: str

    def look(city: str) -> str:
        """Looks."""

    request = Request([User("x")], tools=[Tool.from_function(look)], response_schema=Place)
    opened = Request.from_json(request.to_json())
    assert (opened.response_schema["required"], opened.tools) == (["city"], (replace(request.tools[0], function=None),))
    assert Request.from_json(request.to_json(), tools=request.tools, response_schema=Place) == request


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"format":1,"turns":[', '"format":7,"turns":[3,', "format 7"),
        ('"format":2', '"format":9', "format 9"),
        ('"turns"', '"terns"', "not a saved"),
        ("JVBER", "!", "not a saved"),
        (r'"arguments":"{', r'"arguments":"1}{', "not a saved"),
        ('"messages":[]', '"messages":"ab"', "not a saved"),
    ],
)
def test_damage_and_later_formats_are_refused(old, new, words):
    with pytest.raises(InvalidRequest, match=words):
        Request.from_json(whole_request().to_json().replace(old, new))


@pytest.mark.parametrize(
    "request_", [Request(["x"]), Request([User(3)]), Request([User("x")], 3), Request([User("\ud800")])]
)
def test_what_could_not_be_opened_is_not_saved(request_):
    with pytest.raises(InvalidRequest, match="cannot be saved"):
        request_.to_json()


def test_from_openai():
    from openai.types.chat import ChatCompletionMessage

    parts = [
        {"type": "text", "text": "Look."},
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,YWJj", "detail": "low"}},
        {"type": "image_url", "image_url": {"url": "https://example.com/a.png"}},
        {"type": "file", "file": {"filename": "a.pdf", "file_data": "data:application/pdf;base64,JVBERi0xLjQ="}},
        {"type": "input_audio", "input_audio": {"data": "YWJj", "format": "mp3"}},
    ]
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "developer", "content": [{"type": "text", "text": "Be kind."}]},
        {"role": "user", "content": parts},
        ChatCompletionMessage(role="assistant", tool_calls=[chat_call(call_id="a"), chat_call("a/b", "", "b")]),
        {"role": "tool", "tool_call_id": "b", "content": "Rain."},
        {"role": "tool", "tool_call_id": "a", "content": parts[:2]},
        {"role": "user", "content": "So?"},
        {"role": "assistant", "content": None, "refusal": "No."},
    ]
    tool = {
        "type": "function",
        "function": {"name": WEATHER.name, "description": WEATHER.description, "parameters": CITY},
    }
    image, request = Image(b"abc", "image/png"), Request.from_openai(messages, [tool])
    turns = [
        User("Look.", image, Image.from_url("https://example.com/a.png"), PAPER, Audio(b"abc", "audio/mpeg")),
        Assistant("", [replace(CALL, id="a"), ToolCall("b", "a/b", {}, "{}")]),
        User(ToolResult("b", "Rain."), ToolResult("a", "Look.", media=[image]), "So?"),
        Assistant("No."),
    ]
    assert request == Request(turns, "Be brief.\n\nBe kind.", [WEATHER])
    assert request.turns[1].tool_calls[1].name == "a/b"
    assert '"a/b"' not in json.dumps(sent_body("openai-chat", request))


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("hi", "not a dict"),
        ({"content": "x"}, "lacks the field 'role'"),
        ({"role": "model", "content": "x"}, "role 'model'"),
        ({"role": "user", "content": 3}, "its content"),
        ({"role": "user", "content": [{"type": "video_url"}]}, "video_url"),
        ({"role": "user", "content": [{"type": "file", "file": {"file_id": "f"}}]}, "file_id"),
        ({"role": "user", "content": [{"type": "image_url", "image_url": "data:image/png;base64,!"}]}, "base64"),
        ({"role": "assistant", "tool_calls": [chat_call(arguments="[")]}, "not a JSON object"),
    ],
)
def test_a_message_that_cannot_be_imported_is_named(message, words):
    with pytest.raises(InvalidRequest, match=rf"messages\[1\].*{words}"):
        Request.from_openai([{"role": "user", "content": "x"}, message])


def test_a_script_cannot_write_the_models_turn():
    llm = Host(FakeLLM("a", "b")).provider({"sdk_version": "1.14.0", "features": ["llm"]}).llm()
    for turn in (Assistant("Sure."), AssistantTurn.from_json(Assistant("Sure.").to_json())):
        for call in (llm.complete, llm.stream, llm.astream):
            with pytest.raises(InvalidRequest, match="a script cannot"):
                call(Request([User("x"), turn, User("y")]))
    assert llm.complete(Request([User("x"), llm.complete("x").assistant_turn, User("y")])).text == "b"


def test_the_fake_takes_any_turn_and_medium():
    unknown = AssistantTurn.from_json(json.dumps(in_format_1(signed_turn("cohere")) | {"dialect": "acme"}))
    requests = [two_steps(turn) for turn in (*map(signed_turn, DIALECTS), unknown)]
    requests += [whole_request(), Request([User(Audio.from_url("gs://a/b.flac"), Document(b"x", "video/mp4"))])]
    fake = FakeLLM(*['{"city": "Oslo"}'] * len(requests))
    for request in requests:
        fake.complete(request)
    assert (fake.requests, fake.remaining) == (requests, 0)


def test_the_fake_refuses_what_its_descriptor_would(tmp_path, monkeypatch):
    monkeypatch.delenv("TEST_KEY")
    priced = 'name="m" inputprice="9" outputprice="9"'
    (path := tmp_path / "a.xml").write_text(
        descriptor(dialect="ollama", attributes='costceiling="0.00001"', model=priced, name="a")
    )
    fake = FakeLLM("Hello.", like=path)
    for request, words in (
        (Request([User(PAPER)]), "application/pdf"),
        (Request([User("x")], params={"a": 1}), "no param"),
    ):
        with pytest.raises(InvalidRequest, match=words):
            fake.complete(request)
    with pytest.raises(InvalidRequest, match="has no model"):
        fake.with_model("other")
    response = fake.complete(Request([User("x")], params={"think": True}))
    assert (response.text, response.model, response.connection) == ("Hello.", "m", "a")
    assert fake.preview("x").url.endswith("/api/chat")
    assert [each.name for each in tmp_path.iterdir()] == ["a.xml"]


def test_the_fake_stands_in_for_a_route(tmp_path):
    route = '<llm name="r"><route><use llm="a"/><fallback llm="b"/></route></llm>'
    members = descriptor(dialect="ollama", name="a") + descriptor(dialect="anthropic", name="b")
    (path := tmp_path / "a.xml").write_text(f"<psySpec>{members}{route}</psySpec>")
    fake = FakeLLM("Read.", like=path, name="r")
    with pytest.raises(InvalidRequest, match="audio/wav"):
        fake.complete(Request([User(Audio(b"x", "audio/wav"))]))
    assert fake.complete(Request([User(PAPER)])).text == "Read."


def test_a_replay_miss_shows_the_difference(server, tmp_path):
    (path := tmp_path / "a.xml").write_text(descriptor(server.answer(chat()).url))
    with Cassette(tmp_path / "a.json", record=True) as cassette:
        cassette.connect(path).complete(Request([User("other")], "Be brief."))
        cassette.connect(path).complete("word " * 100 + "one")
    with Cassette(tmp_path / "a.json") as cassette, pytest.raises(ReplayMiss) as caught:
        cassette.connect(path).complete(Request([User("word " * 100 + "two")], params={"seed": 1}))
    _, text, seed = str(caught.value).splitlines()
    assert (text[:37], 'one", sent …' in text, text[-4:]) == ("  body.messages[0].content: recorded ", True, 'two"')
    assert seed == "  body.seed: recorded nothing, sent 1"


@pytest.mark.parametrize("call_id", ["call_0", "", None])
def test_imported_calls_that_share_an_id_are_answered_in_order(call_id):
    calls = [{"id": call_id, "function": {"name": name, "arguments": "{}"}} for name in "ab"]
    results = [{"role": "tool", "tool_call_id": call_id, "content": name} for name in "ab"]
    request = Request.from_openai(
        [{"role": "user", "content": "x"}, {"role": "assistant", "tool_calls": calls}, *results]
    )
    _, asked, *answered = FakeLLM().preview(request).body["messages"]
    names = {call["id"]: call["function"]["name"] for call in asked["tool_calls"]}
    assert names == {each["tool_call_id"]: each["content"] for each in answered}
    assert list(names.values()) == ["a", "b"]


def test_a_forced_tool_gets_its_function_back():
    tool = replace(WEATHER, function=print)
    request = Request([User("x")], tools=[tool], tool_choice=tool)
    assert Request.from_json(request.to_json(), tools=[tool]) == request


def test_a_miss_is_compared_with_used_exchanges_too(server, tmp_path):
    (file := tmp_path / "a.xml").write_text(descriptor(server.answer(chat()).url))
    with Cassette(tmp_path / "a.json", record=True) as cassette:
        cassette.connect(file).complete("one")
    with Cassette(tmp_path / "a.json") as cassette:
        llm = cassette.connect(file)
        llm.complete("one")
        with pytest.raises(ReplayMiss, match="two"):
            llm.complete("two")
        with pytest.raises(ReplayMiss, match="has been used"):
            llm.complete("one")


def test_a_tool_whose_input_is_a_type_is_saved_with_its_schema():
    place = dataclasses.make_dataclass("Place", [("city", str)])
    opened = Request.from_json(Request([User("hi")], tools=[Tool("find", "", place)]).to_json())
    assert opened.tools[0].input_schema["properties"] == {"city": {"type": "string"}}


def test_an_import_takes_none_for_no_tools():
    assert Request.from_openai([{"role": "user", "content": "hi"}], None) == Request([User("hi")])


BROKEN_CALL = {"id": "a", "function": {"name": "f", "arguments": '{"a": "\ud800"}'}}


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: Request.from_openai([{"role": "assistant", "tool_calls": [BROKEN_CALL]}]),
        lambda: Request.from_openai([], 3),
        lambda: Assistant("\ud800").to_json(),
        lambda: Assistant("", [ToolCall("a", "f", {"a": object()}, "{}")]).to_json(),
        lambda: Assistant("", [ToolCall("a", "f", {"a": object()}, "{}")]).tool_calls,
        lambda: Image.from_file("a\0.png"),
    ],
)
def test_what_cannot_be_imported_or_saved_is_an_invalid_request(attempt):
    with pytest.raises(InvalidRequest):
        attempt()


def test_a_long_data_url_with_no_header_is_read_in_one_pass():
    assert Image.from_url("data:" + "a" * 2_000_000).data == b""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", None])
def test_saved_json_opens_after_an_editor_has_saved_it_again(encoding):
    turn = signed_turn("anthropic")
    request = Request([User("blåbær"), turn])
    for saved, kind in ((request, Request), (turn, AssistantTurn)):
        text = json.dumps(json.loads(saved.to_json()), indent=2, ensure_ascii=False).replace("\n", "\r\n")
        assert kind.from_json(text.encode(encoding) if encoding else f"\ufeff{text}") == saved


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_cassette_replays_after_an_editor_has_saved_it_again(server, tmp_path, encoding):
    plan, path = compile_string(descriptor(server.answer(chat("blåbær")).url)), tmp_path / "tape.json"
    with Cassette(path, record=True) as cassette:
        cassette.connect(plan).interact("x")
    path.write_bytes(path.read_bytes().decode().encode(encoding))
    assert Cassette(path).connect(plan).interact("x") == "blåbær"


def test_an_empty_file_is_named(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(InvalidRequest, match=r"notes\.txt is empty"):
        Document.from_file(tmp_path / "notes.txt")


def test_a_fake_raises_an_error_that_is_given_as_its_class():
    with pytest.raises(RateLimited):
        FakeLLM(RateLimited).complete("x")
