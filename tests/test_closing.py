"""A stream is closed by one task or thread while another waits for its next piece."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

import llmvendor
from llmvendor import StreamCancelled
from llmvendor.host import Host
from server import STALL
from support import chat, chat_stream, connect, delta, descriptor, eventually


def routed(server, attributes):
    route = '<llm name="chat"><route><use llm="a"/></route></llm>'
    member = descriptor(server.url, attributes=attributes, name="a")
    return llmvendor.connect(llmvendor.compile_string(f"<psySpec>{member}{route}</psySpec>", "chat"))


def direct(server, attributes):
    return connect(server, attributes=attributes)


def hosted(server, attributes):
    return Host(direct(server, attributes)).provider({"features": ["llm"], "sdk_version": "1.14.0"}).llm()


async def begun(stream):
    """A task that reads the rest of the stream, once it is waiting."""
    reader = asyncio.ensure_future(stream.finish())
    await asyncio.sleep(0)
    return reader


@pytest.mark.parametrize("from_thread", [False, True])
@pytest.mark.parametrize("opened", [direct, routed, hosted])
def test_closing_an_async_stream_ends_the_wait_of_its_reader(server, opened, from_thread):
    llm = opened(server.answer([delta("a"), STALL], chat()), 'maxconcurrent="1"')

    async def main():
        reader = await begun(stream := llm.astream("hi"))
        await asyncio.to_thread(eventually, lambda: server.requests)
        await asyncio.to_thread(stream.close) if from_thread else stream.close()
        with pytest.raises(StreamCancelled):
            await asyncio.wait_for(reader, 3)
        assert not reader.cancelling()
        return await llm.acomplete("hi")

    assert asyncio.run(main()).text == "hello"


def test_an_async_stream_that_is_closed_in_line_is_never_sent(server):
    llm = direct(server.answer([delta("a"), STALL], chat_stream("b")), 'maxconcurrent="1"')

    async def main():
        async with llm.astream("first") as first:
            await anext(aiter(first))
            reader = await begun(second := llm.astream("second"))
            second.close()
            with pytest.raises(StreamCancelled):
                await asyncio.wait_for(reader, 3)

    asyncio.run(main())
    assert len(server.requests) == 1


def test_finishing_a_stream_whose_loop_was_left_does_not_hang(server):
    """The event loop closes a generator that was left only on a later turn, when finish() is already waiting."""
    llm = direct(server.answer([delta("a"), STALL]), "")

    async def main():
        async for _ in (stream := llm.astream("hi")):
            break
        with pytest.raises(StreamCancelled):
            async with asyncio.timeout(3):
                await stream.finish()

    asyncio.run(main())


def test_a_reader_that_is_also_cancelled_stays_cancelled(server):
    llm = direct(server.answer([STALL]), "")

    async def main():
        reader = await begun(stream := llm.astream("hi"))
        stream.close()
        reader.cancel()
        await asyncio.wait([reader])
        return reader.cancelled()

    assert asyncio.run(main())


@pytest.mark.parametrize("opened", [direct, routed, hosted])
def test_closing_a_stream_from_another_thread_ends_it_with_a_typed_error(server, opened):
    llm = opened(server.answer([STALL], chat()), 'maxconcurrent="1"')
    with ThreadPoolExecutor() as pool:
        reader = pool.submit(list, stream := llm.stream("hi"))
        eventually(lambda: server.requests)
        stream.close()
        with pytest.raises(StreamCancelled):
            reader.result(3)
    assert llm.complete("hi").text == "hello"


@pytest.mark.parametrize("reset", [False, True])
def test_a_loop_that_closes_under_a_call_leaves_no_socket_behind(server, reset):
    server.answer([delta("a"), STALL])
    for _ in range(3):
        llm, loop = connect(server), asyncio.new_event_loop()
        loop.set_exception_handler(lambda *_: None)
        stream = llm.astream("x").__aiter__()
        assert loop.run_until_complete(anext(stream)) == "a"
        task = loop.create_task(anext(stream))
        loop.run_until_complete(asyncio.sleep(0))
        loop.close()
        if reset:
            llm.reset()
        del llm, stream, task
    eventually(lambda: server.open == (0 if reset else 1))
