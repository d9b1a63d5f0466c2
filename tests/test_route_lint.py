"""Routes at compile time. ⟦⟧ marks where the one diagnostic points."""

import re
from itertools import pairwise

import pytest

import llmvendor
from llmvendor.plan.compare import compare
from support import ROOT


def connection(name, base, model, key, attributes=""):
    models = f'<models><model name="{model}"/></models>' if model else ""
    return f'<llm name="{name}" apikeyref="{key}" {attributes}><llmvendor {base}>{models}</llmvendor></llm>'


def document(route, attributes="", claude="", gpt="", more=""):
    connections = [
        connection("claude", 'type="anthropic"', "claude-sonnet-5-6", "ANTHROPIC_API_KEY", claude),
        connection("haiku", 'type="anthropic"', "claude-haiku-5-5", "OTHER_ACCOUNT"),
        connection("gpt", 'type="openai"', "gpt-5.5", "OPENAI_API_KEY", gpt),
        connection("any", 'type="openai"', None, "OTHER_KEY"),
        connection(
            "proxy", 'type="anthropic" endpoint="https://llm.example.com/v1/messages"', "house", "env:ANTHROPIC_API_KEY"
        ),
        connection("deepseek", 'extends="deepseek"', "deepseek-v4-pro", "DEEPSEEK_API_KEY"),
    ]
    return f'<psySpec>{"".join(connections)}{more}<llm name="chat" {attributes}><route>{route}</route></llm></psySpec>'


def inner(route):
    return f'<llm name="inner"><route>{route}</route></llm>'


def fixed(base, inside=""):
    return f'<llm name="fixed" apikeyref="KEY"><llmvendor {base}>{inside}</llmvendor></llm>'


IN_URL = fixed('type="google" endpoint="https://llm.example.com/v1beta/models/house:generateContent"')
IN_BODY = fixed('type="openai"', '<!-- llmvendor: ignore missing-placeholder --><set at="model">"gpt-5.5"</set>')
USE = '<use llm="claude"/>'
PLAIN = USE + '<fallback llm="gpt"/>'
LOW = '<param name="reasoning_effort" value="low"/>'
NO_EFFORT = LOW.replace("low", "none")
WARM = '<param name="⟦temperature⟧" value="0.2"/>'
MISTAKES = [
    ("route-member", document('<use llm="inner"/><use llm="⟦claude⟧"/>', more=inner(USE + LOW))),
    ("duplicate", document(USE + LOW + '<param name="⟦reasoning_effort⟧" value="high"/>')),
    ("route-member", document('<use llm="⟦cluade⟧"/>')),
    ("route-member", document(USE + '<fallback llm="⟦chat⟧"/>')),
    ("route-member", document(USE + '<fallback llm="⟦inner⟧"/>', more=inner('<use llm="chat"/>'))),
    ("route-member", document('<use llm="⟦any⟧"/>')),
    ("route-member", document('<use llm="gpt" model="⟦gpt-5.4⟧"/>')),
    ("route-member", document('<use llm="fixed" model="⟦other⟧"/>', more=IN_URL)),
    ("route-member", document('<use llm="fixed" model="⟦gpt-5.4⟧"/>', more=IN_BODY)),
    ("route-member", document('<use llm="inner" ⟦model⟧="m"/>', more=inner(USE))),
    ("route-member", document(PLAIN + '<param name="⟦cache⟧"/>')),
    ("bad-value", document(USE + '<param name="reasoning_effort" value="⟦huge⟧"/>')),
    ("bad-value", document(USE + '<fallback llm="gpt" on="quota ⟦overflow⟧"/>')),
    ("bad-value", document('<use llm="claude" weight="⟦0⟧"/>')),
    ("duplicate", document(USE + '<fallback llm="⟦claude⟧"/>')),
    ("duplicate", document(USE + '<use llm="⟦claude⟧" model="claude-sonnet-5-6"/>')),
    ("missing-part", document('<fallback llm="gpt"/>').replace("<route>", "<⟦route⟧>")),
    ("missing-part", document('<fallback llm="gpt" on="context_overflow"/>').replace("<route>", "<⟦route⟧>")),
    ("unknown-name", document(PLAIN, '⟦costceiling⟧="5"')),
    ("unmet-need", document(USE + '<fallback llm="⟦deepseek⟧"/>', 'needs="tools documents"')),
    ("unmet-need", document('<use llm="⟦any⟧" model="gpt-5.5"/>', 'needs="audio"')),
    ("retired-model", document(USE + '<fallback llm="any" model="⟦gpt-4o⟧"/>')),
    ("foreign-model", document(USE + '<fallback llm="any" model="⟦claude-sonnet-5-6⟧"/>')),
    ("foreign-model", document('<use llm="any" model="⟦openai/gpt-5.5⟧"/>')),
    ("foreign-model", document('<use llm="inner"/>', more=inner('<use llm="any" model="⟦openai/gpt-5.5⟧"/>'))),
    ("unserved-model", document('<use llm="any" model="⟦text-embedding-3-small⟧"/>')),
    (
        "foreign-model",
        document(
            '<use llm="fixed" model="claude-sonnet-5-6"/>', more=IN_BODY.replace('"gpt-5.5"', '⟦"claude-sonnet-5-6"⟧')
        ),
    ),
    (
        "unsupported-field",
        document(
            '<use llm="fixed"/>' + LOW,
            more=fixed('type="openai"', f'<models><model name="gpt-5.5"/></models>{WARM}{NO_EFFORT}'),
        ),
    ),
    (
        "token-limit",
        document(
            '<use llm="fixed" model="claude-haiku-4-5"/>',
            more=fixed('type="anthropic"', '<set at="max_tokens">⟦100000⟧</set>'),
        ),
    ),
    (
        "field-value",
        document(
            '<use llm="fixed" model="gpt-5.5"/>' + LOW.replace("low", "⟦hgh⟧"), more=fixed('extends="openai-chat"')
        ),
    ),
    ("unknown-model", document('<use llm="any" model="⟦gpt-5.5x⟧"/>')),
    ("unsupported-field", document('<use llm="gpt"/>' + WARM)),
    ("unsupported-field", document('<use llm="any" model="gpt-5.5"/>' + WARM)),
    ("unsupported-field", document('<use llm="inner"/>' + WARM, more=inner('<use llm="any" model="gpt-5.5"/>'))),
    ("unsupported-field", document('<use llm="fixed" model="gpt-5.5"/>', more=fixed('type="openai"', WARM))),
    ("useless-fallback", document(USE + '<fallback llm="gpt" on="⟦cost_ceiling⟧"/>')),
    ("useless-fallback", document(USE + '<fallback llm="any" model="gpt-5.4-mini" on="⟦context_overflow⟧"/>')),
    ("useless-fallback", document(USE + '<fallback llm="⟦haiku⟧"/>')),
    ("useless-fallback", document(USE + '<fallback llm="⟦proxy⟧"/>')),
    ("uncapped-fallback", document(USE + '<fallback llm="⟦gpt⟧"/>', claude='costceiling="9"')),
    ("route-timeout", document('<use llm="⟦claude⟧"/><use llm="gpt"/>', 'timeout="30"', 'timeout="30"')),
    (
        "route-timeout",
        document(
            USE + '<fallback llm="⟦gpt⟧"/><fallback llm="deepseek"/>', 'timeout="30"', 'timeout="20"', 'timeout="10"'
        ),
    ),
]
CLEAN = [
    document('<use llm="inner"/>' + re.sub("[⟦⟧]", "", WARM), more=inner('<use llm="gpt"/>' + NO_EFFORT)),
    document('<use llm="gpt"/><param name="temperature" value="0.2"/><param name="reasoning_effort" value="none"/>'),
    document('<use llm="fixed" model="openai/gpt-5.5"/>', more=fixed('extends="openrouter"')),
    document('<use llm="fixed" model="house"/>', more=IN_URL),
    document('<use llm="fixed" model="gpt-5.5"/>', more=IN_BODY),
    document(PLAIN, 'timeout="60" needs="tools images" firsttokentimeout="5" retries="1"'),
    document(PLAIN, 'timeout="60"', 'timeout="30"', 'timeout="600"'),
    document(USE + '<fallback llm="haiku" on="rate_limited quota"/><param name="reasoning_effort" value="low"/>'),
    document(USE + '<use llm="haiku"/>'),
    document('<use llm="any" model="gpt-5.4-mini"/><fallback llm="any" model="gpt-5.5" on="context_overflow"/>'),
    document('<use llm="inner"/><fallback llm="gpt"/>', more=inner(PLAIN)),
    document(PLAIN, claude='costceiling="9" budget="all"', gpt='costceiling="9" budget="all"'),
]


@pytest.mark.parametrize(("rule", "marked"), MISTAKES, ids=[rule for rule, _ in MISTAKES])
def test_one_mistake_gives_one_diagnostic(rule, marked):
    found = llmvendor.lint_string(re.sub("[⟦⟧]", "", marked))
    assert [(each.rule, each.column, each.end_column) for each in found] == [
        (rule, marked.index("⟦") + 1, marked.index("⟧"))
    ], list(map(str, found))


@pytest.mark.parametrize("xml", CLEAN, ids=range(len(CLEAN)))
def test_a_sound_route_is_silent(xml):
    assert list(map(str, llmvendor.lint_string(xml))) == []


def test_a_routes_parameter_reaches_every_member():
    plan = llmvendor.compile_string(document(PLAIN + '<param name="reasoning_effort" value="low"/>'), "chat")
    claude, gpt = (llmvendor.Connection(each).preview("hi").body for each in plan.connections)
    assert (claude["output_config"]["effort"], gpt["reasoning"]["effort"]) == ("low", "low")


@pytest.mark.parametrize(("outer", "efforts"), [("", ("low", None)), (LOW.replace("low", "high"), ("high", "high"))])
def test_an_inner_routes_parameter_reaches_its_own_members(outer, efforts):
    xml = document('<use llm="inner"/><fallback llm="gpt"/>' + outer, more=inner(USE + LOW))
    plan = llmvendor.compile_string(xml, "chat")
    claude, gpt = (llmvendor.Connection(each).preview("hi").body for each in plan.connections)
    assert (claude.get("output_config", {}).get("effort"), gpt.get("reasoning", {}).get("effort")) == efforts


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize(("depth", "rules"), [(16, []), (17, ["too-large"]), (20, ["too-large"])])
def test_the_limit_on_nesting_holds_in_any_order(order, depth, rules):
    names = [*(f"r{level}" for level in range(depth)), "gpt"]
    routes = [f'<llm name="{name}"><route><use llm="{used}"/></route></llm>' for name, used in pairwise(names)]
    found = llmvendor.lint_string(document(USE, more="".join(order(routes))))
    assert [each.rule for each in found] == rules


def test_routes_that_share_routes_do_not_multiply():
    layers = [
        f'<llm name="r{n}{side}"><route><use llm="r{n + 1}a"/><use llm="r{n + 1}b"/></route></llm>'
        for n in range(14)
        for side in "ab"
    ]
    last = [f'<llm name="r14{side}"><route>{PLAIN}</route></llm>' for side in "ab"]
    plan = llmvendor.compile_string(document('<use llm="r0a"/>', more="".join(layers + last)), "chat")
    assert [member.connection for member in plan.members] == ["claude", "gpt"]


@pytest.mark.parametrize(
    ("route", "claude", "risky", "words"),
    [
        (USE, "", True, "the member gpt is removed"),
        (PLAIN + '<fallback llm="deepseek"/>', "", True, "on a new host: calls go to https://api.deepseek.com"),
        (PLAIN + '<use llm="haiku"/>', "", False, "the member haiku is added"),
        (USE + '<fallback llm="gpt" on="quota"/>', "", True, "-> fallback 1 on quota"),
        (PLAIN, 'retries="5"', True, "in claude, retries is raised"),
    ],
)
def test_diff(route, claude, risky, words):
    old, new = (llmvendor.compile_string(xml, "chat") for xml in (document(PLAIN), document(route, claude=claude)))
    changes = compare({"chat": old}, {"chat": new})
    assert [change.risky for change in changes if words in change.message] == [risky] == [changes[0].risky]


def test_the_golden_plan_and_tree(golden, cli):
    example = ROOT / "examples/route.xml"
    golden(ROOT / "golden/route/plan.json", llmvendor.dump_plan(llmvendor.compile_file(example, "chat")))
    golden(ROOT / "golden/route/show.txt", cli("show", example, "--name", "chat").stdout.rpartition("plan ")[0])
