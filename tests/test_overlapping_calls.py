"""What one call changes for another that is under way."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from llmvendor import SecretUnresolved
from llmvendor.executor.http import curl
from server import STALL, Reply
from support import chat, chat_stream, connect, delta
from test_routes import clock, vendors  # noqa: F401 - fixtures


def test_a_key_in_the_body_is_the_one_that_another_call_has_just_fetched(server):
    both_asking, tokens = threading.Barrier(2), ["the-old-token"]

    def token():
        if tokens:
            return tokens.pop()
        both_asking.wait(10)
        return "the-new-token"

    llm = connect(server.answer(chat()), children='<set at="auth">"%apikey%"</set>', credentials=token)

    async def main():
        await asyncio.gather(llm.acomplete("a"), llm.acomplete("b"))

    asyncio.run(main())
    assert [request.json["auth"] for request in server.requests] == ["the-new-token"] * 2


def test_a_trial_that_nobody_finishes_does_not_keep_its_member_resting(vendors, clock):  # noqa: F811
    vendors.a.answer(Reply({}, 401), [delta("a"), STALL], chat_stream("a"))
    llm = vendors.connect('<use llm="a"/><fallback llm="b"/>', 'timeout="60"')
    assert llm.interact("hi") == "b"
    clock[0] += 31
    with llm.stream("hi") as forgotten:
        assert next(iter(forgotten)) == "a"
        clock[0] += 59
        assert llm.interact("hi") == "b"
        clock[0] += 2
        assert llm.interact("hi") == "a"


def test_a_cancelled_stream_on_a_route_names_its_member(vendors):  # noqa: F811
    vendors.a.answer([delta("a"), STALL])
    llm = vendors.connect()
    with llm.stream("hi") as stream:
        next(iter(stream))
    assert llm.last_error.connection == "a"


def test_a_token_function_that_fails_in_one_call_does_not_fail_another(server):
    failed, answers = threading.Event(), ["first", "second"]

    def token():
        return answers.pop(0)

    llm = connect(server.answer(chat()), attributes='retries="0"', credentials=token)

    def fail():
        with pytest.raises(SecretUnresolved, match="IndexError"):
            llm.complete("b")
        failed.set()

    class FailsAfterEachJob(ThreadPoolExecutor):
        def submit(self, work):
            return super().submit(lambda: (work(), fail())[0])

    async def main():
        asyncio.get_running_loop().set_default_executor(FailsAfterEachJob())
        await llm.acomplete("a")

    asyncio.run(main())
    assert failed.is_set()
    assert [request.headers["authorization"] for request in server.requests] == ["Bearer second"]


def test_a_thread_that_is_stuck_in_libcurl_holds_up_no_other(server):
    with connect(server.answer(chat())) as llm, ThreadPoolExecutor(1) as pool, curl._turn_in_libcurl:
        assert pool.submit(llm.interact, "x").result(timeout=30) == "hello"
