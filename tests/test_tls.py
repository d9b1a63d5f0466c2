"""Whom a connection trusts, how it proves who it is, and proxies."""

import asyncio
import socket
import ssl
import threading
from contextlib import suppress

import pytest
import trustme

import llmvendor
from http2_servers import tls_context
from llmvendor import ConfigError, Unavailable
from llmvendor.support import trust
from llmvendor.testing import Cassette
from server import Server
from support import KEY, chat, connect, descriptor

VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
every_runtime = pytest.mark.parametrize(
    "call", [lambda llm: llm.complete("hi"), lambda llm: asyncio.run(llm.acomplete("hi"))], ids=["sync", "async"]
)


@pytest.fixture(autouse=True)
def no_variables(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)


def authority_in(path):
    (authority := trustme.CA()).cert_pem.write_to_path(path)
    return authority


def vendor_of(authority, name="127.0.0.1", clients=None):
    context = tls_context(authority, name)
    if clients:
        clients.configure_trust(context)
        context.verify_mode = ssl.CERT_REQUIRED
    return Server(context).answer(chat())


def mutual(name):
    """A vendor that wants a client's certificate, and the attributes that reach it."""
    authority = authority_in(f"{name}-ca.pem")
    client = authority.issue_cert("client.test")
    client.cert_chain_pems[0].write_to_path(f"{name}.pem")
    client.private_key_pem.write_to_path(f"{name}.key")
    files = f'cabundle="{name}-ca.pem" clientcert="{name}.pem" clientkey="{name}.key"'
    return vendor_of(authority, clients=authority), files


@every_runtime
def test_tls_is_verified_and_a_failure_names_the_remedy(monkeypatch, call):
    authority = authority_in("ca.pem")
    right, wrong = vendor_of(authority), vendor_of(authority, "other.test")
    with pytest.raises(Unavailable, match=r"certificate.*cabundle.*SSL_CERT_FILE"):
        call(connect(right, attributes='retries="2"'))
    monkeypatch.setenv("SSL_CERT_FILE", "ca.pem")
    with pytest.raises(Unavailable, match="certificate"):
        call(connect(wrong))
    assert call(connect(right)).text == "hello"
    assert (right.connections, len(right.requests), wrong.requests) == (2, 1, [])


@every_runtime
@pytest.mark.parametrize("variable", VARIABLES)
def test_each_variable_is_trusted_whatever_the_others_say(monkeypatch, tmp_path, variable, call):
    (tmp_path / "certs").mkdir()
    vendor, other = vendor_of(authority_in("certs/0123abcd.0")), vendor_of(authority_in("other.pem"))
    for name in VARIABLES:
        monkeypatch.setenv(name, "other.pem")
    monkeypatch.setenv(variable, "certs" if variable == "SSL_CERT_DIR" else "certs/0123abcd.0")
    assert [call(connect(each)).text for each in (vendor, other)] == ["hello"] * 2


def test_the_system_s_store_is_trusted_until_ssl_cert_file_replaces_it(monkeypatch):
    vendor = vendor_of(authority_in("system.pem"))
    monkeypatch.setattr(trust, "_SYSTEM_BUNDLES", ("absent.pem", "system.pem"))
    authority_in("other.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "other.pem")
    assert connect(vendor).interact("hi") == "hello"
    monkeypatch.setenv("SSL_CERT_FILE", "other.pem")
    with pytest.raises(Unavailable, match="certificate"):
        connect(vendor).interact("hi")


@pytest.mark.parametrize("several", [False, True])
def test_trust_where_there_are_no_files_in_memory(monkeypatch, several):
    vendor, _ = vendor_of(authority_in("ca.pem")), authority_in("other.pem")
    monkeypatch.delattr("os.memfd_create", raising=False)
    monkeypatch.setenv("SSL_CERT_FILE", "other.pem" if several else "ca.pem")
    monkeypatch.setenv("CURL_CA_BUNDLE", "ca.pem")
    assert connect(vendor).interact("hi") == "hello"


def test_aws_ca_bundle_counts_only_when_signing(monkeypatch):
    reply = {"output": {"message": {"content": [{"text": "a"}]}}, "stopReason": "end_turn"}
    vendor = vendor_of(authority_in("ca.pem")).answer(reply)
    for name, value in {"AWS_CA_BUNDLE": "ca.pem", "AWS_ACCESS_KEY_ID": "ID", "AWS_SECRET_ACCESS_KEY": "s"}.items():
        monkeypatch.setenv(name, value)
    xml = descriptor(vendor.url, "bedrock")
    assert llmvendor.connect(llmvendor.compile_string(xml.replace('apikeyref="TEST_KEY"', ""))).interact("hi") == "a"
    with pytest.raises(Unavailable, match="certificate"):
        llmvendor.connect(llmvendor.compile_string(xml)).interact("hi")


def test_cabundle_is_all_that_its_connection_trusts_and_is_read_at_each_connect(monkeypatch):
    usual, own = vendor_of(authority_in("usual.pem")), vendor_of(authority_in("own.pem"))
    monkeypatch.setenv("SSL_CERT_FILE", "usual.pem")
    assert connect(own, attributes='cabundle="own.pem"').interact("hi") == connect(usual).interact("hi")
    for vendor, attributes in [(usual, 'cabundle="own.pem"'), (own, "")]:
        with pytest.raises(Unavailable, match="certificate"):
            connect(vendor, attributes=attributes).interact("hi")
    renewed = vendor_of(authority_in("own.pem"))
    assert connect(renewed, attributes='cabundle="own.pem"').interact("hi") == "hello"


@every_runtime
def test_the_trust_store_is_parsed_once_for_all_connections_and_loops(call):
    vendor = vendor_of(authority_in("ca.pem"))
    for attempt in range(3):
        with connect(vendor, attributes='cabundle="ca.pem"') as llm:
            assert call(llm).text == "hello"
        if not attempt:  # A later handshake that read the file would find nobody to trust.
            open(trust.bundle_of(["ca.pem"]).path, "w").close()
    assert vendor.connections == 3


@every_runtime
def test_a_client_certificate(tmp_path, call):
    vendor, files = mutual("a")
    assert call(connect(vendor, attributes=files)).text == "hello"
    (tmp_path / "both.pem").write_text((tmp_path / "a.pem").read_text() + (tmp_path / "a.key").read_text())
    assert call(connect(vendor, attributes='cabundle="a-ca.pem" clientcert="both.pem"')).text == "hello"
    with pytest.raises(Unavailable, match="check clientcert"):
        call(connect(vendor, attributes='cabundle="a-ca.pem"'))
    mutual("b")
    for wrong in ("b.key", "a.pem"):
        with pytest.raises(Unavailable, match="clientcert and clientkey") as caught:
            call(connect(vendor, attributes=files.replace("a.key", wrong)))
        assert not caught.value.retryable
    assert len(vendor.requests) == 2


@pytest.mark.parametrize("file", ["a-ca.pem", "a.pem", "a.key"])
def test_a_missing_file_fails_at_connect_and_not_at_compile(tmp_path, file):
    vendor, files = mutual("a")
    (tmp_path / file).unlink()
    plan = llmvendor.compile_string(descriptor(vendor.url, attributes=files))
    with pytest.raises(ConfigError, match=f"{file} is missing"):
        llmvendor.connect(plan)


def test_each_member_of_a_route_has_its_own_files_in_calls_cassettes_and_probe(tmp_path, cli):
    vendors = {name: mutual(name) for name in "ab"}
    members = "".join(descriptor(vendor.url, attributes=files, name=name) for name, (vendor, files) in vendors.items())
    route = '<llm name="r"><route><use llm="a"/><use llm="b"/></route></llm>'
    (tmp_path / "a.xml").write_text(f"<psySpec>{members}{route}</psySpec>")
    with Cassette("tape.json", record=True) as cassette:
        for llm in (llmvendor.connect("a.xml", "r"), cassette.connect("a.xml", "r")):
            assert {llm.complete("hi").connection for _ in range(30)} == {"a", "b"}
            assert llm.stats().request_count == 30
    assert cli("probe", "a.xml", "--name", "r").stdout.count("accepted") == 2
    for file in [*tmp_path.glob("*.pem"), *tmp_path.glob("*.key")]:
        file.unlink()
    assert Cassette("tape.json").connect("a.xml", "r").interact("hi") == "hello"


@pytest.mark.parametrize(
    ("url", "attributes", "found"),
    [
        ("https://llm.test", 'clientkey="a.key"', ("missing-part", "error")),
        ("https://llm.test", 'cabundle=""', ("bad-value", "error")),
        ("https://llm.test", 'cabundle="file:ca.pem"', ("bad-value", "error")),
        ("http://127.0.0.1:9", 'cabundle="ca.pem"', ("bad-value", "warning")),
    ],
)
def test_lint(url, attributes, found):
    assert [(each.rule, each.severity) for each in llmvendor.lint_string(descriptor(url, attributes=attributes))] == [
        found
    ]


def test_show_and_diff_tell_of_the_files(tmp_path, cli):
    for name, attributes in {"old": "", "new": 'cabundle="ca.pem"'}.items():
        (tmp_path / f"{name}.xml").write_text(descriptor("https://llm.test", attributes=attributes, name="a"))
    assert "cabundle ca.pem" in cli("show", "new.xml").stdout
    assert "the cabundle changes: none -> ca.pem" in cli("diff", "old.xml", "new.xml").stdout
    assert "tls" in llmvendor.compile_file("new.xml").requires


def tunnel_to(vendor, tls):
    """A proxy for one connection, which always leads to `vendor`. Returns its port and the requests that it saw."""
    listener, seen = socket.create_server(("127.0.0.1", 0)), []

    async def pump(source, sink):
        while data := await source.read(65536):
            sink.write(data)
        sink.close()

    async def serve(reader, writer):
        seen.append(await reader.readuntil(b"\r\n\r\n"))
        upstream = await asyncio.open_connection("127.0.0.1", vendor.port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with suppress(OSError):
            await asyncio.gather(pump(reader, upstream[1]), pump(upstream[0], writer))

    async def main():
        await (await asyncio.start_server(serve, sock=listener, ssl=tls)).serve_forever()

    threading.Thread(target=asyncio.run, args=(main(),), daemon=True).start()
    return listener.getsockname()[1], seen


@pytest.mark.parametrize(
    ("scheme", "variable"),
    [("http", "SSL_CERT_FILE"), ("https", "SSL_CERT_FILE"), ("https", "REQUESTS_CA_BUNDLE"), ("https", None)],
)
def test_a_proxy_is_used_but_never_for_loopback(server, monkeypatch, scheme, variable):
    authority = authority_in("ca.pem")
    port, seen = tunnel_to(vendor_of(authority, "llm.test"), tls_context(authority) if scheme == "https" else None)
    if variable:
        monkeypatch.setenv(variable, "ca.pem")
    for name in ("HTTPS_PROXY", "http_proxy"):
        monkeypatch.setenv(name, f"{scheme}://127.0.0.1:{port}")
    with connect(server.answer(chat())) as llm:
        assert (llm.interact("hi"), seen) == ("hello", [])
    xml = descriptor("https://llm.test", attributes="" if variable else 'cabundle="ca.pem"')
    with llmvendor.connect(llmvendor.compile_string(xml)) as llm:
        assert llm.interact("hi") == "hello"
    assert seen[0].startswith(b"CONNECT llm.test:443")
    assert KEY.encode() not in seen[0]
