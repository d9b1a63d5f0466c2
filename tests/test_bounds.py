"""Input past a limit is refused, in a process that is killed if it takes much memory or CPU."""

import itertools
import resource
import zlib

import pytest

from lint_cases import fields, header, llm
from server import Reply
from support import delta, descriptor, run_cli


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def jinja(text):
    return llm(f'<set at="user" syntax="jinja">"{text}"</set>')


def doubling_variables():
    doubled = "".join(f'<variable name="V{n + 1}" value="%V{n}%%V{n}%"/>' for n in range(60))
    return f'<psySpec><variable name="V0" value="xx"/>{doubled}{header("X", "%V60%")}</psySpec>'


def laughs():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    return f'<!DOCTYPE llm [<!ENTITY e0 "ha">{entities}]>{header("X", "&e12;")}'


DESCRIPTORS = {
    "size": (lambda: llm("<!--" + "x" * (17 << 20) + "-->"), "too-large"),
    "depth": (lambda: "<llm>" + "<a>" * 1_000_000, "too-large"),
    "elements": (lambda: "<psySpec>" + "<a/>" * 2_000_000 + llm() + "</psySpec>", "too-large"),
    "json depth": (lambda: fields('"a": ' + "[" * 1_000_000), "too-large"),
    "findings": (lambda: header("X", "& " * 1_000_000), "too-large"),
    "attributes": (lambda: llm(attributes=" ".join(f'a{n}=""' for n in range(200_000))), "too-large"),
    "variables": (doubling_variables, "too-large"),
    "entities": (laughs, "xml-syntax"),
    "path": (lambda: llm(f"<responsetemplate>{'a.' * 1_000_000}a</responsetemplate>"), "path-syntax"),
    "jinja loops": (lambda: jinja("{% for a in range(99999) %}" * 3 + "{% endfor %}" * 3), "jinja"),
    "jinja doubling": (lambda: jinja("{% set a = 'xx' %}" + "{% set a = [a, a ~ a] %}" * 60), "jinja"),
    "jinja repeat": (lambda: jinja("{{ 'x' * 9999999999 }}"), "jinja"),
    "jinja power": (lambda: jinja("{{ 99 ** 99 ** 99 ** 99 ** 99 }}"), "jinja"),
    "jinja nesting": (lambda: jinja("{{ " + "(" * 50_000 + " }}"), "jinja"),
}


@pytest.mark.parametrize("name", DESCRIPTORS)
def test_a_descriptor_past_a_limit(tmp_path, name):
    make, rule = DESCRIPTORS[name]
    (tmp_path / "a.xml").write_text(make())
    result = run_cli("lint", tmp_path / "a.xml", preexec_fn=capped)
    assert (result.returncode, f"error[{rule}]" in result.stdout) == (1, True), result.stderr[-500:]


@pytest.mark.parametrize(
    "filler", ["a", "a=", "%", "%a", "{{", "${", "sk-", "-sk-a", " ", "\\\\", "'", "://", "key=", "9a", "?a=b&amp;"]
)
def test_a_long_odd_value_takes_linear_work(tmp_path, filler):
    value = filler * (1_000_000 // len(filler))
    xml = fields(
        f'"user": "{value}"',
        f'type="openai" endpoint="https://a.test/{value}"',
        more=f'<header name="X" value="{value}"/>',
    )
    (tmp_path / "a.xml").write_text(xml.replace('"main"', '"main" retries="x"'))
    result = run_cli("lint", tmp_path / "a.xml", preexec_fn=capped)
    assert (result.returncode, "error[bad-value]" in result.stdout) == (1, True), result.stderr[-500:]


def test_includes_that_multiply(tmp_path):
    for number in range(15):
        (tmp_path / f"{number}.inc").write_text(f'<include file="{number + 1}.inc"/>' * 10)
    (tmp_path / "15.inc").write_text("<a/>")
    result = run_cli("lint", tmp_path / "0.inc", preexec_fn=capped)
    assert (result.returncode, "error[too-large]" in result.stdout) == (1, True)


REPLIES = {
    "whole": lambda: itertools.chain([b"{"], itertools.repeat(b" " * (1 << 20), 2000)),
    "event": lambda: itertools.chain([b"data: "], itertools.repeat(b"x" * (1 << 20), 2000)),
    "stream": lambda: itertools.repeat(delta("x" * (1 << 20)), 2000),
    "gzip": lambda: Reply(gzip_bomb(), headers={"content-encoding": "gzip"}),
}


def gzip_bomb():
    """2 GiB of blanks. A full flush makes each block stand alone, so that one can be repeated."""
    packer = zlib.compressobj(wbits=31)
    first, block = (packer.compress(b" " * (1 << 24)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + block * 127


@pytest.mark.parametrize("name", REPLIES)
def test_a_reply_past_a_limit(server, tmp_path, name):
    (tmp_path / "a.xml").write_text(descriptor(server.answer(REPLIES[name]()).url, attributes='retries="2"'))
    result = run_cli("run", tmp_path / "a.xml", "hi", "--no-stream", preexec_fn=capped)
    assert (result.returncode, "larger than the limit" in result.stderr, len(server.requests)) == (1, True, 1), (
        result.stderr[-500:]
    )
