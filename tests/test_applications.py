"""The host and script split, named connections, spans, test doubles and the examples."""

import asyncio
import runpy

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

import llmvendor
from llmvendor import Request, User, testing
from llmvendor.host import Host, ManifestError
from llmvendor.testing import Cassette, FakeLLM
from server import Reply
from support import CITY, KEY, ROOT, WEATHER, chat, chat_stream, descriptor, frame, offline, run_python, streamed

pytest_plugins = ["pytester"]
MANIFEST = {"sdk_version": "1.14.0", "features": ["llm"]}


def test_a_script_can_only_ask_for_answers():
    host = Host()
    component = host.provider(MANIFEST).llm()
    assert [name for name in dir(component) if name[0] != "_"] == ["acomplete", "astream", "complete", "stream"]
    with pytest.raises(llmvendor.NotConfigured):
        component.complete("hi")
    host.connection = FakeLLM("a", "b")
    assert (component.complete("hi").text, streamed(component).text) == ("a", "b")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"features": []}, 'add "features"'),
        ({"features": "llm"}, 'add "features"'),
        ({"sdk_version": None}, 'set "sdk_version"'),
        ({"sdk_version": "1.9"}, 'set "sdk_version"'),
        ({"sdk_version": "1.100.0"}, "update the application"),
    ],
)
def test_a_manifest_failure_says_what_to_do(change, words):
    with pytest.raises(ManifestError, match=words):
        Host(FakeLLM(), sdk_version="1.15.2").provider(MANIFEST | change).llm()


@pytest.mark.parametrize("compiled", [False, True])
def test_connections_open_by_name(server, cli, tmp_path, compiled):
    keyless = descriptor(attributes='apikeyref="ABSENT_KEY"', name="b")
    (tmp_path / "spec.xml").write_text(f"<psySpec>{descriptor(server.answer(chat()).url, name='a')}{keyless}</psySpec>")
    cli("compile", "spec.xml", "-o", "plans")
    with llmvendor.Connections("plans" if compiled else "spec.xml") as connections:
        assert connections["a"].interact("hi") == "hello"
        for name in "bc":
            with pytest.raises(llmvendor.NotConfigured):
                connections[name]
        status = connections.status()
    assert [(each.name, each.has_resolved_secret, each.stats.request_count, each.last_error) for each in status] == [
        ("a", True, 1, None),
        ("b", False, 0, "LLM_ERR_SECRET_UNRESOLVED"),
    ]
    assert KEY not in repr(status)


def test_spans_have_no_content():
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    trace.set_tracer_provider(provider)
    with provider.get_tracer("test").start_as_current_span("parent"):
        offline("openai-chat", chat("private"))[0].interact("private")
        with pytest.raises(llmvendor.Unavailable):
            offline("google", {"error": "private"}, status=500)[0].interact("private")
    good, bad, parent = exporter.get_finished_spans()
    assert (good.name, good.parent.span_id, good.attributes["gen_ai.usage.output_tokens"]) == (
        "chat m",
        parent.context.span_id,
        5,
    )
    assert (bad.attributes["error.type"], bad.attributes["gen_ai.provider.name"]) == ("Unavailable", "gcp.gemini")
    assert "private" not in good.to_json() + bad.to_json()


def test_the_fake_plays_its_script_through_the_real_validation():
    limited = llmvendor.RateLimited("slow", retry_after=3)
    fake = FakeLLM(
        "two words\n",
        {"city": "Oslo"},
        testing.tool_call("get_weather", {"city": 1}),
        testing.refusal(),
        testing.cut_off("a"),
        limited,
    )
    assert list(fake.stream("hi")) == ["two", " words", "\n"]
    assert asyncio.run(fake.acomplete(Request([User("x")], response_schema=CITY, params={"any": 1}))).structured == {
        "city": "Oslo"
    }
    with pytest.raises(llmvendor.InvalidOutput):
        fake.complete(Request([User("x")], tools=[WEATHER]))
    with pytest.raises(llmvendor.InvalidRequest):
        fake.complete(Request([]))
    assert [fake.complete("x").stop_reason for _ in range(2)] == ["refusal", "max_tokens"]
    with pytest.raises(llmvendor.RateLimited) as caught:
        fake.complete("x")
    assert (caught.value.retry_after, fake.remaining, fake.requests[0]) == (3, 0, Request([User("hi")]))
    with pytest.raises(testing.ScriptExhausted, match="had 6 replies"):
        fake.complete("x")


def test_record_and_replay(server, tmp_path, monkeypatch):
    frames = [frame("contentBlockDelta", {"delta": {"text": "é"}}), frame("messageStop", {"stopReason": "end_turn"})]
    server.answer(
        chat("a"), chat_stream("b"), frames, Reply({"error": KEY}, 401, {"set-cookie": "x", "x-request-id": KEY})
    )
    keyed = '<set at="auth">"%apikey%"</set>'
    plans = [
        llmvendor.compile_string(descriptor(server.url, each, children=keyed)) for each in ("openai-chat", "bedrock")
    ]

    def exercise(cassette):
        first, second = map(cassette.connect, plans)
        answers = first.interact("1"), streamed(first).text, streamed(second).text
        with pytest.raises(llmvendor.Authentication):
            asyncio.run(first.acomplete("2"))
        return answers, first

    with Cassette(path := tmp_path / "deep/a.json", record=True) as cassette:
        recorded, _ = exercise(cassette)
    assert KEY not in path.read_text()
    assert "cookie" not in path.read_text()
    monkeypatch.delenv("TEST_KEY")
    with Cassette(path) as cassette:
        replayed, llm = exercise(cassette)
        with pytest.raises(testing.ReplayMiss):
            llm.interact("1")
    assert (recorded, len(server.requests)) == (replayed, 4) == (("a", "b", "é"), 4)


def test_the_pytest_fixture(pytester, server):
    pytester.makefile(".xml", a=descriptor(server.answer(chat()).url))
    pytester.makepyfile(
        "def test_it(llm_cassette):\n    assert llm_cassette.connect('a.xml').interact('hi') == 'hello'"
    )
    statuses = [pytester.runpytest_subprocess(*options).ret for options in ((), ("--llm-record",), ())]
    assert (statuses, len(server.requests)) == ([1, 0, 0], 1)


def test_the_tool_loop_example():
    example = runpy.run_path(str(ROOT / "examples/cheapest_sku.py"))
    calls = testing.tool_calls(*(("get_price", {"sku": sku}) for sku in ("ABC-1", "ABC-9")))
    fake = FakeLLM(testing.tool_call("get_price", "{broken"), calls, {"sku": "ABC-1"})
    assert example["pick"](Host(fake).provider(MANIFEST)) == "ABC-1"
    assert [(part.text, part.is_error) for part in fake.requests[-1].turns[-1].parts] == [
        ("12.5", False),
        ("Unknown SKU.", True),
    ]
    assert example["pick"](Host().provider(MANIFEST)) == "ABC-2"


def test_the_async_example_against_the_stand_in(tmp_path):
    with runpy.run_path(str(ROOT / "examples/stand_in.py"))["running"]() as port:
        (path := tmp_path / "a.xml").write_text((ROOT / "examples/stand_in.xml").read_text().replace("8099", str(port)))
        code = "import runpy, sys; sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__')"
        lines = run_python(code, ROOT / "examples/async_stream.py", path, "one", "two").stdout.splitlines()
        assert llmvendor.connect(path).interact("x") == "[stand-in, not a model] You said: x"
    assert {"1:  one", "2:  two", "2 stopped with end_turn"} <= set(lines)


def test_the_examples_are_clean(cli):
    assert cli("lint", "--strict", ROOT / "examples").exit_code == 0


def test_one_plan_of_a_folder_opens_by_its_name(tmp_path):
    for name, file in (("a", "a"), ("b", "c"), ("c", "d")):
        plan = llmvendor.compile_string(descriptor(name=name))
        (tmp_path / f"{file}.plan.json").write_bytes(llmvendor.dump_plan(plan))
    assert [llmvendor.connect(tmp_path, name).plan.name for name in "abc"] == ["a", "b", "c"]
    (tmp_path / "other.plan.json").write_text("damaged")
    assert llmvendor.connect(tmp_path, "a").plan.name == "a"
