"""The editor server, through pygls's client."""

import asyncio
import sys

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from lint_cases import llm
from llmvendor.editor import assist


def test_a_typing_session(tmp_path):
    text = llm(
        '<header name="X" value="a"/><!-- 😀\u2028\x85 --><models defalt="gpt-5.5"><model name="gpt-5.5"/></models>'
    )
    uri = (tmp_path / "a.xml").as_uri()
    document = types.TextDocumentIdentifier(uri)
    start = len(text.split("\n")[2].partition("defalt")[0].encode("utf-16-le")) // 2

    async def session():
        client, published = LanguageClient("test", "1"), asyncio.Queue()
        client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params.diagnostics))
        await client.start_io(sys.executable, "-m", "llmvendor", "lsp")
        await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "xml", 1, text)))
        [found] = await published.get()
        assert (found.code, found.range.start, found.range.end) == (
            "unknown-name",
            types.Position(2, start),
            types.Position(2, start + 6),
        )

        [action] = await client.text_document_code_action_async(
            types.CodeActionParams(document, found.range, types.CodeActionContext([found]))
        )
        changes = [
            types.TextDocumentContentChangePartial(edit.range, edit.new_text) for edit in action.edit.changes[uri]
        ]
        client.text_document_did_change(
            types.DidChangeTextDocumentParams(types.VersionedTextDocumentIdentifier(2, uri), changes)
        )
        assert not await published.get()

        hover = await client.text_document_hover_async(types.HoverParams(document, types.Position(0, 20)))
        assert "environment variable" in hover.contents.value
        items = await client.text_document_completion_async(
            types.CompletionParams(document, types.Position(2, start + 9))
        )
        assert "gpt-6-luna" in [item.label for item in items]

        # A fix that is asked for straight after typing is for the new text.
        for version, blanks in enumerate(("\n", "\n\n"), 3):
            whole = types.TextDocumentContentChangeWholeDocument(blanks + text)
            client.text_document_did_change(
                types.DidChangeTextDocumentParams(types.VersionedTextDocumentIdentifier(version, uri), [whole])
            )
        everywhere = types.Range(types.Position(0, 0), types.Position(9, 0))
        [action] = await client.text_document_code_action_async(
            types.CodeActionParams(document, everywhere, types.CodeActionContext([]))
        )
        assert action.edit.changes[uri][0].range.start.line == 4

        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()

    asyncio.run(asyncio.wait_for(session(), 60))


def test_completion_and_hover_on_half_typed_text():
    def offered(text):
        return assist.completions(text, len(text))

    start = '<psySpec><a/><llm name="a"><llmvendor '
    assert {"header", "models"} <= offered(start + 'type="google"><request></request><').keys()
    assert offered(start + 'type="google" ').keys() == {"extends", "endpoint"}
    assert offered(start + 'extends="gr')["groq"] == "Groq"
    assert "bedrock" in offered(start + "type='")
    models = offered(start + 'type="anthropic"><models><model name="')
    assert ("claude-sonnet-5-6" in models, "claude-sonnet-4-5" in models) == (True, False)
    assert "cache" in offered(start + 'type="anthropic"><param name="')
    assert "input%" in offered(start + 'type="custom"><requesttemplate>{"a": "%in')
    text = start + 'type="openai"><models><model name="gpt-4o"/>'
    assert "2027-01-14" in assist.hover(text, len(text) - 6)
    assert "may be selected" in assist.hover(text, text.index("models"))
    route = start + 'type="openai"/></llm><llm name="r"><route><fallback llm="a" model="'
    assert ("gpt-5.5" in offered(route), offered(route.replace('llm="a"', 'llm="b"'))) == (True, {})
    assert "2027-01-14" in assist.hover(route + 'gpt-4o"/>', len(route) + 2)
