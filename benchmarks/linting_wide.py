"""Lint of large and faulty descriptors. Each large one has two sizes, to show that time follows the input."""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

from harness import BIN, figure, print_table, wall_ms
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from llmvendor.diagnostics.source import Source
from llmvendor.pipeline.analysis import Analyser

MODELS = {
    "openai": "gpt-5.5",
    "anthropic": "claude-sonnet-5-6",
    "google": "gemini-3.8-flash",
    "bedrock": "global.anthropic.claude-sonnet-5-6",
}


def repeated(text, count):
    return "\n".join(text.replace("NUMBER", str(number)) for number in range(count))


def connection(family, inside="", models="", attributes=""):
    return f"""\
<llm name="service-NUMBER" apikeyref="MY_KEY" costceiling="5"{attributes}>
  <llmvendor type="{family}">
    {inside}<models default="{MODELS[family]}"><model name="{MODELS[family]}"/>{models}</models>
  </llmvendor>
</llm>"""


def connections(family, count, attributes=""):
    return f"<psySpec>{repeated(connection(family, attributes=attributes), count)}</psySpec>"


def route(family, count):
    members = repeated('<use llm="service-NUMBER"/>', count)
    return f'<psySpec>{repeated(connection(family), count)}<llm name="all"><route>{members}</route></llm></psySpec>'


def fallbacks(family, count):
    return route(family, count).replace("<use ", "<fallback ").replace("<fallback ", "<use ", 1)


def parameters(family, count):
    """Under a ceiling, any number in the body could set a charge."""
    param = '<param name="pNUMBER" type="integer" value="1">{"extra_NUMBER": "%value%"}</param>'
    return connection(family, '<api closed="false"/>' + repeated(param, count))


def sets(family, count):
    owner = {"google": "labels", "bedrock": "requestMetadata"}.get(family, "metadata")
    return connection(family, repeated(f'<set at="{owner}.kNUMBER">"NUMBER"</set>', count))


def models(family, count):
    model = f'<model name="house-NUMBER" like="{MODELS[family]}" inputprice="1" outputprice="4"/>'
    return connection(family, models=repeated(model, count))


GROWTH = {
    "connections in one document": (connections, 200, 2000),
    "connections that each fail the XSD": (lambda family, count: connections(family, count, ' retrys="1"'), 50, 500),
    "members of a route": (route, 50, 1000),
    "fallbacks of a route": (fallbacks, 50, 1000),
    "parameters": (parameters, 90, 900),
    "`<set>` elements": (sets, 90, 900),
    "models": (models, 90, 900),
}


def cpu_ms(xml):
    """Of lint, and of building the plans if there is no error."""
    start = time.process_time()
    analysis = Analyser().to_compile(Source("<string>", xml))
    if not analysis.errors:
        analysis.plans()
    return (time.process_time() - start) * 1e3


def print_growth():
    rows = [("compile, CPU ms", "sizes", *MODELS)]
    for title, (document, *sizes) in GROWTH.items():
        cells = []
        for family in MODELS:
            cpu_ms(document(family, 1))
            cells.append(" / ".join(figure(cpu_ms(document(family, size))) for size in sizes))
        rows.append((title, " / ".join(f"{size:,}" for size in sizes), *cells))
    print_table(*rows)


async def editor_ms(uri, versions):
    """The wait for the diagnostics of each version of a file."""
    client, published, times = LanguageClient("benchmark", "1"), asyncio.Queue(), []
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
    await client.start_io(str(BIN / "llmvendor"), "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "xml", 0, "")))
    await published.get()
    for version, text in enumerate(versions, 1):
        change = types.TextDocumentContentChangeWholeDocument(text)
        start = time.perf_counter()
        client.text_document_did_change(
            types.DidChangeTextDocumentParams(types.VersionedTextDocumentIdentifier(version, uri), [change])
        )
        if not (await published.get()).diagnostics:
            raise SystemExit("the editor server found no mistake")
        times.append((time.perf_counter() - start) * 1e3)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return times


def print_mistakes():
    mistakes = {
        "a misspelt field": lambda family, letters: connection(family, f'<set at="mode{letters}">1</set>'),
        "a file that fails the XSD": lambda family, letters: connection(family, attributes=f' retry{letters}="1"'),
    }
    rows = [("one mistake, wall ms: lint / the editor's first / each keystroke", *MODELS)]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "a.xml")
        for title, document in mistakes.items():
            cells = []
            for family in MODELS:
                versions = [document(family, "s" * count) for count in range(1, 30)]
                path.write_text(versions[0])
                lint = min(wall_ms(BIN / "llmvendor", "lint", "--strict", path, status=1) for _ in range(3))
                first, *others = asyncio.run(editor_ms(path.as_uri(), versions))
                cells.append(" / ".join(map(figure, (lint, first, statistics.median(others)))))
            rows.append((title, *cells))
    print_table(*rows)
