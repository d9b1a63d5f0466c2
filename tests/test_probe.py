"""`probe` does not call a server sound when it only half works."""

import pytest

from support import chat, chat_call, chat_stream, delta, descriptor


@pytest.mark.parametrize(
    ("whole", "stream", "row", "words"),
    [
        (chat("pong"), chat("pong"), "stream", "did not stream"),
        (chat("pong") | {"usage": {"prompt_tokens": 9}}, chat_stream("pong"), "usage", "reported no output tokens"),
        (chat("pong") | {"usage": {"completion_tokens": 9}}, chat_stream("pong"), "usage", "reported no input tokens"),
        (chat("pong"), [delta("pong", "stop")], "usage", "a stream reported no usage"),
    ],
)
def test_what_is_missing_is_named(cli, tmp_path, server, whole, stream, row, words):
    (tmp_path / "a.xml").write_text(descriptor(server.url))
    server.answer(whole, stream, chat(None, tool_calls=[chat_call()]), chat('{"city": "Paris"}'))
    result = cli("probe", "a.xml")
    [failed] = [line for line in result.stdout.splitlines() if "failed" in line]
    assert (result.exit_code, failed.split()[0], words in failed) == (1, row, True)


def test_the_vendors_error_is_not_taken_for_a_wrong_path(cli, tmp_path, server):
    (tmp_path / "a.xml").write_text(descriptor(server.answer(chat("pong", "network_error")).url))
    assert "did not finish the answer: network_error" in cli("probe", "a.xml").stdout


@pytest.mark.parametrize(
    ("written", "blocks", "suggested"),
    [
        ("result.block[*].text", [{"text": "pong"}], "result.blocks[*].text"),
        ("result.block[0].text", [{"text": "pong"}], "result.blocks[0].text"),
        ("result.block[*].text", [{"text": "hm"}, {"text": "pong"}], "result.blocks[1].text"),
    ],
)
def test_a_suggested_path_takes_every_part_if_the_written_one_did(cli, tmp_path, server, written, blocks, suggested):
    server.answer({"result": {"blocks": blocks}})
    templates = f'<requesttemplate>{{"p": "%input%"}}</requesttemplate><responsetemplate>{written}</responsetemplate>'
    vendor = f'<llmvendor type="custom" endpoint="{server.url}/generate">{templates}</llmvendor>'
    (tmp_path / "a.xml").write_text(f'<llm name="a">{vendor}</llm>')
    assert f"try <responsetemplate>{suggested}<" in cli("probe", "a.xml").stdout
