"""Keys are read, sent, and shown nowhere."""

import asyncio
import logging
import pickle
import traceback
from itertools import count

import pytest

import llmvendor
from server import Reply
from support import KEY, chat, connect, descriptor, run_python, sse, streamed


def everything_shown(error):
    trace = traceback.TracebackException.from_exception(error, capture_locals=True)
    frames = [str(frame.locals) for frame in trace.stack if frame.filename.startswith(llmvendor.__path__[0])]
    return "".join([*frames, *trace.format_exception_only(), repr(error), repr(vars(error)), str(pickle.dumps(error))])


@pytest.mark.parametrize(
    "reply",
    [
        Reply({"error": {"message": f"bad key {KEY}"}}, 401, {"x-request-id": KEY}),
        Reply(b"x" * 1985 + KEY.encode(), 500),
        Reply(KEY.encode(), headers={"content-type": KEY}),
        [sse({"error": {"message": KEY}})],
        chat(tool_calls=[{"function": {"name": KEY, "arguments": KEY}}]),
    ],
)
def test_a_key_that_is_quoted_back_is_shown_nowhere(server, reply, caplog):
    caplog.set_level(logging.DEBUG)
    with connect(server.answer(reply)) as llm:
        for call in (streamed, lambda llm: llm.complete("hi")):
            with pytest.raises(llmvendor.LLMError) as caught:
                call(llm)
            assert KEY[:8] not in everything_shown(caught.value) + repr(llm) + caplog.text
            assert caught.value.__context__ is None
        with pytest.raises(TypeError, match="cannot be pickled"):
            pickle.dumps(llm)


def test_one_log_line_has_no_content(server, caplog):
    caplog.set_level(logging.DEBUG)
    with connect(
        server.answer(Reply({}, 500), chat("private answer") | {"model": KEY}), attributes='retries="1"'
    ) as llm:
        llm.interact("private prompt")
    [line] = caplog.messages
    assert line.startswith(
        f"connection={llm.plan.name} model='********' usage=Usage(input_uncached=10, cache_read=0, cache_write=0, output=5) stop=end_turn"
    )
    assert "private" not in line


@pytest.mark.parametrize("value", [None, "", "  ", "first\r\nX-Second: 1", "caf\xe9-key"])
def test_an_unusable_key_names_only_the_connection(monkeypatch, value):
    monkeypatch.delenv("TEST_KEY") if value is None else monkeypatch.setenv("TEST_KEY", value)
    llm = llmvendor.Connection(llmvendor.compile_string(descriptor(name="main")))
    with pytest.raises(llmvendor.SecretUnresolved) as caught:
        llm.connect()
    assert str(caught.value) == "the secret of connection 'main' could not be resolved"
    assert (llm.has_resolved_secret, llm.last_error.code) == (False, "LLM_ERR_SECRET_UNRESOLVED")
    assert "X-Second" not in everything_shown(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_file_is_trimmed_and_read_again_after_a_401(server, tmp_path, monkeypatch, encoding):
    monkeypatch.chdir(tmp_path)
    server.answer(lambda request: chat() if request.headers["authorization"] == f"Bearer {valid}" else Reply({}, 401))
    (tmp_path / "key").write_text(" first\r\n", encoding)
    with connect(server, attributes='apikeyref="file:key"') as llm:
        valid = "first"
        llm.interact("hi")
        (tmp_path / "key").write_text(valid := "second", encoding)
        llm.interact("hi")
        valid = "third"
        with pytest.raises(llmvendor.Authentication):
            llm.interact("hi")
        (tmp_path / "key").write_text("third", encoding)
        llm.interact("hi")
    assert [request.headers["authorization"][7:] for request in server.requests] == [
        "first",
        "first",
        "second",
        "second",
        "third",
    ]


def test_credentials_are_asked_for_before_each_request(server):
    xml = f'<llm name="a"><llmvendor extends="azure-entra" endpoint="{server.answer(chat()).url}/chat/completions"/></llm>'
    plan, numbers = llmvendor.compile_string(xml), count()
    with llmvendor.connect(plan, model="m", credentials=lambda: f"token-{next(numbers)}") as llm:
        llm.interact("a")
        llm.interact("b")
    with llmvendor.connect(plan, model="m") as llm:
        llm.interact("c")
    assert [request.headers.get("authorization") for request in server.requests] == [
        "Bearer token-1",
        "Bearer token-2",
        None,
    ]
    with pytest.raises(llmvendor.SecretUnresolved):
        llmvendor.connect(plan, credentials=lambda: 1 / 0)
    with pytest.raises(llmvendor.ConfigError, match="plain HTTP"):
        llmvendor.connect(llmvendor.compile_string(xml.replace("127.0.0.1", "llm.test")), credentials=lambda: "t")

    async def token():
        return "t"

    with pytest.raises(llmvendor.ConfigError, match="takes a plain function"):
        llmvendor.connect(plan, credentials=token)


def test_a_key_and_a_model_stay_text_in_a_url_and_a_body(server, monkeypatch):
    monkeypatch.setenv("TEST_KEY", 'a&b="c\\')
    xml = f"""<llm name="a" apikeyref="TEST_KEY"><llmvendor type="custom" endpoint="{server.answer({"t": "x"}).url}/a%20b/%model%?k=%apikey%">
      <requesttemplate>{{"key": "%apikey%", "prompt": "%input%"}}</requesttemplate><responsetemplate>t</responsetemplate></llmvendor></llm>"""
    with llmvendor.connect(llmvendor.compile_string(xml), model="../x?y#%apikey%") as llm:
        llm.interact("hi")
        for model in ("..", "a\r\nb"):
            with pytest.raises(llmvendor.InvalidRequest):
                llm.select_model(model)
    assert server.requests[0].path == "/a%20b/..%2Fx%3Fy%23%25apikey%25?k=a%26b%3D%22c%5C"
    assert server.requests[0].json["key"] == 'a&b="c\\'


def test_compiling_reads_no_key_and_opens_no_socket(tmp_path):
    (tmp_path / "secret").write_text(KEY)
    doctype = f'<!DOCTYPE llm SYSTEM "http://127.0.0.1:9/a.dtd" [<!ENTITY e SYSTEM "file://{tmp_path}/secret">]>'
    (tmp_path / "a.xml").write_text(doctype + descriptor(attributes=f'apikeyref="file:{tmp_path}/secret"'))
    code = """
import sys, llmvendor
sys.addaudithook(lambda event, arguments: print(event, arguments) if event == "open" or event.startswith("socket") else None)
print(llmvendor.compile_file(sys.argv[1]), "pycurl" in sys.modules)
"""
    output = run_python(code, tmp_path / "a.xml").stdout
    assert "a.xml" in output
    assert output.endswith("False\n")
    assert "/secret'" not in output
    assert "socket." not in output


@pytest.mark.parametrize("call", [lambda llm: llm.complete("hi"), lambda llm: asyncio.run(llm.acomplete("hi"))])
def test_no_key_goes_to_a_starters_stand_in_host(server, call):
    plan = llmvendor.compile_string(descriptor(f"http://change-me.localhost:{server.answer(chat()).port}"))
    with pytest.raises(llmvendor.NotConfigured, match="still has change-me"):
        call(llmvendor.connect(plan))
    assert server.requests == []


@pytest.mark.parametrize("start", range(8))
def test_any_twelve_characters_of_a_key_are_masked(server, start):
    key = "Zq81xPw77LmNc04TtVb9Hs"
    with connect(server, credentials=lambda: key) as llm:
        assert llm.masked(f"a {key[start : start + 12]} b") == "a ******** b"
