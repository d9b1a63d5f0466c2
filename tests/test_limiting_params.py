"""A parameter that bounds a charge cannot be dropped by a call under a cost ceiling."""

import pytest

import llmvendor
from llmvendor import InvalidRequest, Request, User
from support import descriptor

SEARCHES = """
<set at="tools">[{"type": "web_search"}]</set>
<param name="searches" type="integer" value="2" max="5">{"max_tool_calls": "%value%"}</param>
<param name="top_p" value="0.5"/>"""


def sent(children, attributes, **params):
    xml = descriptor("https://llm.example.com", "openai-responses", attributes, children, 'name="gpt-5.5"')
    return llmvendor.connect(llmvendor.compile_string(xml)).preview(Request([User("hi")], params=params)).body


@pytest.mark.parametrize("underneath", ["", '<set at="max_tool_calls">50</set>'])
def test_a_call_cannot_lift_the_limit(underneath):
    assert sent(SEARCHES + underneath, 'costceiling="9"', searches=5)["max_tool_calls"] == 5
    with pytest.raises(InvalidRequest, match="'searches' cannot be left out"):
        sent(SEARCHES + underneath, 'costceiling="9"', searches=None)


def test_it_may_be_left_out_where_no_ceiling_relies_on_it():
    assert "max_tool_calls" not in sent(SEARCHES, "", searches=None)
    assert "top_p" not in sent(SEARCHES, 'costceiling="9"', top_p=None)
    lower = SEARCHES + '<set at="max_tool_calls">1</set>'
    assert sent(lower, 'costceiling="9"', searches=None)["max_tool_calls"] == 1


def test_a_wildcard_in_a_charge_reaches_a_limit_under_another_field():
    xml = """<llm name="h" apikeyref="K" costceiling="5">
      <llmvendor extends="openai-compatible" endpoint="https://llm.example.com/v1/chat/completions">
        <set at="retrieval.search">true</set>
        <param name="n" type="integer" value="4" max="10">{"retrieval": {"cap": "%value%"}}</param>
        <billing><charge name="lookup" at="*search" limit="cap" price="0.5"/></billing>
        <models><model name="h" inputprice="1" outputprice="4"/></models>
      </llmvendor>
    </llm>"""
    plan = llmvendor.compile_string(xml)
    assert [each.required for each in plan.request.params if each.name == "n"] == [True]
    assert [(each.param, each.most) for each in plan.billing.charges if each.name == "lookup"] == [("", 4), ("n", 10)]
