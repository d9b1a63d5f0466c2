"""Lint leaves out work that cannot change its findings."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from lxml import etree

import llmvendor
from llmvendor.knowledge.data import FOLDER
from llmvendor.knowledge.facts import Fact
from llmvendor.lint.checks import route
from llmvendor.lint.checks.body_part import BodyPart
from llmvendor.lowering import charges
from llmvendor.lowering.shipped import has_route, inherited_words, shipped, vendor_names

CLEAN = """<llm name="main" apikeyref="MY_KEY">
  <llmvendor type="openai" endpoint="https://llm.example.com/v1/chat/completions">
    <responsetemplate>choices[0].message.content</responsetemplate>%s
  </llmvendor>
</llm>"""
REPORT = """
import json, sys, llmvendor
from llmvendor.descriptor.jsonpath import parse_path
assert llmvendor.lint_string(sys.argv[1]) == []
in_lint, modules = parse_path.cache_info().misses, list(sys.modules)
llmvendor.compile_string(sys.argv[1])
print(json.dumps([in_lint, parse_path.cache_info().misses, modules]))
"""


def test_a_clean_file_needs_few_of_its_vendors_paths_and_no_slow_import():
    output = subprocess.run([sys.executable, "-c", REPORT, CLEAN % ""], capture_output=True, check=True).stdout
    in_lint, in_compile, modules = json.loads(output)
    assert in_lint < in_compile / 3
    assert not {"xmlschema", "cachetools", "hashlib", "jinja2"} & set(modules)


def test_what_is_read_without_lowering_agrees_with_the_lowered_vendor():
    for name in vendor_names():
        vendor = shipped(name)
        assert (vendor.text_path, vendor.dialect) == (vendor.reply.text, vendor.reply.turn.dialect), name
        for attribute in ("family", "route"):
            assert inherited_words(name, attribute) == vendor.listed(attribute), name
        assert all(has_route(name, pattern.replace("*", "/a")) for pattern in vendor.listed("route")), name


def test_no_shipped_fact_is_passed_over_for_a_name_that_its_path_does_not_need():
    fields = [field for path in Path(FOLDER, "facts").glob("*/*.xml") for field in etree.parse(path).iter("field")]
    assert fields
    for unparsed in (Fact(dict(field.attrib)) for field in fields):
        parsed = Fact(unparsed.attributes, unparsed.routes)
        for guessed, needed in zip(unparsed.names_on_the_way, parsed.names_on_the_way, strict=True):
            assert guessed <= needed, unparsed.get("at")


def test_edits_change_neither_the_vendors_body_nor_each_others_values():
    edits = """<set at="logit_bias">{"a": 1, "b": 2}</set><set at="logit_bias.c">3</set><remove at="logit_bias.a"/>"""
    assert llmvendor.compile_string(CLEAN % edits).request.body.tree()["logit_bias"] == {"b": 2, "c": 3}
    assert "logit_bias" not in llmvendor.compile_string(CLEAN % "").request.body.tree()


def test_a_help_stays_short_when_every_one_of_many_members_or_removals_is_wrong():
    vendor = '<llmvendor type="anthropic"><models><model name="claude-sonnet-5-6"/></models></llmvendor>'
    connections = "".join(f'<llm name="service-{n}" apikeyref="MY_KEY">{vendor}</llm>' for n in range(100))
    members = "".join(f'<use llm="servce-{n}"/>' for n in range(100))
    found = llmvendor.lint_string(f'<psySpec>{connections}<llm name="all"><route>{members}</route></llm></psySpec>')
    assert [each.rule for each in found] == ["route-member"] * 100
    assert found[7].help == "did you mean service-7?"
    assert found[-1].help.endswith("service-49, …")

    edits = "".join(f'<set at="extra.k{n}">1</set><remove at="extra.x{n}"/>' for n in range(100))
    found = llmvendor.lint_string(CLEAN % edits)
    assert [each.help[-3:] for each in found] == [", …"] * 100


def test_a_vendor_files_fragment_is_judged_again_where_the_descriptor_changes_the_api(tmp_path):
    fragment = '<request><plain>{"role": "usr", "content": "%text%"}</plain></request>'
    (tmp_path / "vendor.xml").write_text(f'<llmvendor extends="anthropic">{fragment}</llmvendor>')

    def messages(inside):
        descriptor = f'<llm name="main" apikeyref="MY_KEY"><llmvendor extends="vendor.xml">{inside}</llmvendor></llm>'
        (tmp_path / "main.xml").write_text(descriptor)
        return [each.help for each in llmvendor.lint_file(tmp_path / "main.xml") if each.file.endswith("vendor.xml")]

    first = messages("")
    assert first and messages('<api shape="bedrock"/>') != first
    assert messages("") == first


def test_the_help_for_an_unknown_field_does_not_look_at_every_other_unknown_field(monkeypatch):
    looks, as_written = [], BodyPart.as_written
    monkeypatch.setattr(BodyPart, "as_written", lambda *arguments: looks.append(1) or as_written(*arguments))
    edits = "".join(f'<set at="metadata.k{n}">"a"</set>' for n in range(100))
    found = llmvendor.lint_string(f'<llm name="a" apikeyref="K"><llmvendor type="anthropic">{edits}</llmvendor></llm>')
    assert [each.rule for each in found] == ["unknown-field"] * 100
    assert len(looks) < 20 * 100


def test_a_fallback_is_not_compared_with_each_earlier_member(monkeypatch):
    looks, host = [], route._host
    monkeypatch.setattr(route, "_host", lambda member: looks.append(1) or host(member))
    vendor = '<llmvendor type="anthropic"><models><model name="claude-sonnet-5-6"/></models></llmvendor>'
    connections = "".join(f'<llm name="c{n}" apikeyref="KEY_{n}">{vendor}</llm>' for n in range(100))
    members = '<use llm="c0"/>' + "".join(f'<fallback llm="c{n}"/>' for n in range(1, 100))
    found = llmvendor.lint_string(f'<psySpec>{connections}<llm name="all"><route>{members}</route></llm></psySpec>')
    assert [each.message.partition(",")[0] for each in found] == [
        f"c{n} is on the same host as c{n - 1}" for n in range(1, 100)
    ]
    assert len(looks) < 10 * 100


def test_a_descriptors_own_fragments_do_not_reach_the_next_descriptor():
    before = llmvendor.compile_string(CLEAN % "")
    own = llmvendor.compile_string(CLEAN % '<request><streaming>{"stream": true, "n": 1}</streaming></request>')
    assert own.request.fragments != before.request.fragments
    assert llmvendor.compile_string(CLEAN % "") == before


@pytest.mark.parametrize("family", ["openai", "anthropic", "google", "bedrock"])
def test_parameters_that_no_charge_looks_at_do_not_each_rework_the_charges(monkeypatch, family):
    looks, turned_on = [], charges.turned_on
    monkeypatch.setattr(charges, "turned_on", lambda *given: looks.append(1) or turned_on(*given))
    param = '<param name="pN" type="integer" value="1">{"generationConfig": {"extra_N": "%value%"}}</param>'
    params = "".join(param.replace("N", str(number)) for number in range(30))
    models = '<models><model name="house" inputprice="1" outputprice="1"/></models>'
    vendor = f'<llmvendor type="{family}"><api closed="false"/>{params}{models}</llmvendor>'
    llmvendor.compile_string(f'<llm name="a" apikeyref="K" costceiling="5">{vendor}</llm>')
    assert len(looks) < 10
