"""run_tools and arun_tools."""

import asyncio
import datetime
import functools
import threading

import pytest

import llmvendor
from llmvendor import Image, InvalidOutput, InvalidRequest, Request, StopReason, Tool, ToolResult, User
from llmvendor.testing import FakeLLM, Reply, cut_off, tool_call, tool_calls
from support import CITY, KEY, WEATHER, Canned, chat, chat_call, connect, descriptor, plan_of
from test_types import Invoice, InvoiceModel, Line


@pytest.fixture(params=["blocking", "async"])
def run(request):
    if request.param == "blocking":
        return llmvendor.run_tools
    return lambda *arguments, **options: asyncio.run(llmvendor.arun_tools(*arguments, **options))


def add(a: int, b: int = 1):
    return a + b


def asking(*functions, **more):
    return Request([User("x")], tools=[Tool.from_function(each) for each in functions], **more)


def results(request):
    return [(part.text, part.is_error) for part in request.turns[-1].parts]


def test_functions_run_until_the_model_answers(run):
    async def day(when: datetime.date, /, line: Line):
        return {"year": when.year, "price": line.price}

    def model(invoice: InvoiceModel):
        return [invoice]

    def fail():
        raise StopIteration("no such \udc80")

    invoice = {"due": "2027-01-02", "lines": []}
    calls = ("add", {"a": 2}), ("day", {"when": "2027-01-02", "line": {"price": "1"}}), ("fail", {})
    llm = FakeLLM(tool_calls(*calls), tool_call("model", {"invoice": invoice}), invoice)
    done = run(llm, asking(add, day, model, fail, response_schema=Invoice, tool_choice="required"))
    assert results(llm.requests[1]) == [
        ("3", False),
        ('{"year":2027,"price":"1"}', False),
        ("StopIteration: no such ?", True),
    ]
    assert results(llm.requests[2]) == [('[{"due":"2027-01-02","lines":[]}]', False)]
    assert [each.tool_choice for each in llm.requests] == ["required", "auto", "auto"]
    assert done.structured == Invoice(datetime.date(2027, 1, 2), [])
    assert done.conversation == llm.requests[-1].followed_by(done.assistant_turn)
    assert (len(done.steps), done.steps[-1] == done, isinstance(done, llmvendor.Response)) == (3, True, True)


def test_a_written_schema_media_and_a_bound_argument(run):
    picture = Image(b"\x89PNG\r\n\x1a\n", "image/png")
    whoami = functools.partial(lambda user, **rest: f"{user} {rest}", user="ada")
    tools = [
        Tool("map/show", "", CITY, lambda **arguments: picture),
        Tool("deny", "", CITY, lambda city: ToolResult("", f"Not {city}.", is_error=True)),
        Tool.from_function(whoami, name="whoami"),
    ]
    llm = FakeLLM(
        tool_calls(*((t.name, {"city": "Oslo"}) for t in tools[:2]), ("whoami", {"user": "root", "a": 1})), "ok"
    )
    run(llm, Request([User("x")], tools=tools))
    shown, denied, named = llm.requests[1].turns[-1].parts
    assert (shown.media, denied.text, denied.is_error, named.text) == ((picture,), "Not Oslo.", True, "ada {'a': 1}")


@pytest.mark.parametrize("wrong", [("note", {"day": 3}), ("note", {"day": "soon"}), ("note", "{"), ("other", {})])
def test_an_invalid_call_is_repaired_only_if_asked_and_its_neighbour_runs_once(run, wrong):
    noted = []

    def note(day: datetime.date):
        noted.append(day)

    mixed = tool_calls(wrong, ("note", {"day": "2027-01-02"}))
    with pytest.raises(InvalidOutput) as caught:
        run(FakeLLM(mixed), asking(note))
    assert (noted, caught.value.conversation) == ([], asking(note))
    llm = FakeLLM(mixed, "done")
    assert run(llm, asking(note), repairs=1).text == "done"
    assert results(llm.requests[1]) == [("null", False), (f"Not run: {caught.value}", True)]
    assert len(noted) == 1
    with pytest.raises(InvalidOutput):
        run(FakeLLM(mixed, mixed), asking(note), repairs=1)


def test_an_answer_and_an_ignored_choice_are_repaired(run):
    llm = FakeLLM("No.", tool_call("add", {"a": 1}), {"city": 3}, {"city": "Oslo"})
    done = run(llm, asking(add, response_schema=CITY, tool_choice="required"), repairs=2)
    assert done.structured == {"city": "Oslo"}
    assert [each.tool_choice for each in llm.requests] == ["required", "required", "auto", "auto"]
    assert 'at $.city: it is not of type "string"' in llm.requests[-1].turns[-1].parts[0].text


def test_running_out_of_steps_raises_and_runs_no_call_whose_result_would_be_lost(run):
    counted = []
    llm = FakeLLM(*[tool_call("count")] * 5)
    with pytest.raises(llmvendor.StepLimitReached, match="max_steps=3") as caught:
        run(llm, Request([User("x")], tools=[Tool.from_function(lambda: counted.append(1), name="count")]), max_steps=3)
    assert (len(llm.requests), len(counted), caught.value.conversation) == (3, 2, llm.requests[-1])
    with pytest.raises(InvalidRequest, match="max_steps"):
        run(llm, "x", max_steps=0)


def test_any_failure_keeps_the_conversation(run):
    with pytest.raises(llmvendor.RateLimited) as caught:
        run(FakeLLM(tool_call("add", {"a": 1}), llmvendor.RateLimited()), asking(add))
    assert results(caught.value.conversation) == [("2", False)]


def test_a_cut_answer_and_a_tool_with_no_function_go_to_the_caller(run):
    assert run(FakeLLM(cut_off("ha")), "x").stop_reason is StopReason.MAX_TOKENS
    done = run(FakeLLM(tool_call("get_weather", {"city": "Oslo"})), Request([User("x")], tools=[WEATHER]))
    assert done.stop_reason is StopReason.TOOL_USE


def test_a_paused_turn_is_continued(run):
    class Pausing(Canned):
        def send(self, *arguments):
            stop = b"end_turn" if self.sent else b"pause_turn"
            self.chunks = [b'{"content": [{"type": "text", "text": "%b"}], "stop_reason": "%b"}' % (stop, stop)]
            return super().send(*arguments)

    transport = Pausing()
    assert run(llmvendor.connect(plan_of("anthropic"), transport=transport), "x").text == "end_turn"
    assert [message["role"] for message in transport.sent[1]["messages"]] == ["user", "assistant"]


def test_the_calls_of_a_turn_run_at_once_in_arun_tools():
    barrier = threading.Barrier(2, timeout=10)

    def meet():
        return barrier.wait() in (0, 1)

    llm = FakeLLM(tool_calls(("meet", {}), ("meet", {})), "ok")
    asyncio.run(llmvendor.arun_tools(llm, asking(meet)))
    assert results(llm.requests[1]) == [("true", False)] * 2


def test_run_tools_refuses_an_async_function_inside_an_event_loop():
    async def main():
        llmvendor.run_tools(FakeLLM(), asking(main))

    with pytest.raises(InvalidRequest, match="arun_tools"):
        asyncio.run(main())


def test_a_result_may_be_any_collection_and_hold_media(run):
    image = Image(b"\x89PNG\r\n\x1a\n", "image/png")

    def report():
        return {"chart": [image], "rows": (n for n in (1, 2)), (1, 2): {"a": "\udc80"}.values()}

    fake = FakeLLM(tool_call("report"), "Done.")
    run(fake, asking(report))
    [result] = fake.requests[1].turns[-1].parts
    assert (result.text, result.media) == ('{"chart":["(attachment 1)"],"rows":[1,2],"(1, 2)":["?"]}', (image,))


def test_a_fake_can_pause(run):
    assert run(FakeLLM(Reply("Searching.", stop_reason=StopReason.PAUSED), "Found."), "x").text == "Found."


def test_running_out_of_steps_says_what_they_cost(run, server):
    server.answer(chat(tool_calls=[chat_call("add", '{"a": 1}')]))
    llm = connect(server, model='name="m" inputprice="1000" outputprice="2000"')
    with pytest.raises(llmvendor.StepLimitReached) as caught:
        run(llm, asking(add), max_steps=3)
    assert (caught.value.cost, caught.value.connection) == (0.06, llm.plan.name)


def test_an_async_generator_s_items_are_the_result(run):
    async def rows(count: int):
        for number in range(count):
            yield number

    fake = FakeLLM(tool_call("rows", {"count": 3}), "done")
    run(fake, asking(rows))
    assert results(fake.requests[-1]) == [("[0,1,2]", False)]


@pytest.mark.parametrize("routed", [False, True])
def test_a_tool_cannot_pass_on_the_connection_s_key(run, server, routed):
    def fails():
        raise ValueError(f"bad URL /search?key={KEY}")

    def tells():
        return {"key": KEY, "file": llmvendor.Document(f"å={KEY}".encode(), "text/plain")}

    calls = [chat_call("fails", "{}"), chat_call("tells", "{}", "call_2")]
    server.answer(chat(None, "tool_calls", tool_calls=calls), chat())
    member = descriptor(server.url)
    name = llmvendor.compile_string(member).name
    route = f'<psySpec>{member}<llm name="r"><route><use llm="{name}"/></route></llm></psySpec>'
    with llmvendor.connect(llmvendor.compile_string(route, name="r" if routed else name)) as llm:
        conversation = run(llm, asking(fails, tells)).conversation
    assert [part.text for part in conversation.turns[-2].parts] == [
        "ValueError: bad URL /search?key=********",
        '{"key":"********","file":"(attachment 1)"}',
    ]
    assert conversation.turns[-2].parts[1].media[0].data.decode() == "å=********"
