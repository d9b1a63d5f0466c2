"""Each quicker way gives what the plain way does."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmvendor.executor.reply.framing import JsonArray
from llmvendor.executor.reply.paths import Every, First, every, search
from llmvendor.executor.request.fill import filler
from llmvendor.plan.paths import Condition, Each

NAMES = st.sampled_from("ab")
FILTERS = [Each(where=((Condition(("a",), test, None),),)) for test in ("has", "lacks")]
ROUTES = st.lists(NAMES | st.sampled_from([0, -1, Each(), *FILTERS]), max_size=3).map(tuple)
VALUES = st.recursive(
    st.sampled_from([None, 0, 1, "", "x"]), lambda inner: st.lists(inner) | st.dictionaries(NAMES, inner), max_leaves=8
)


PATHS = st.lists(ROUTES, max_size=4).map(tuple)
QUERIES = st.builds(First, PATHS) | st.builds(Every, PATHS, st.sampled_from([None, str, dict]))


def walked(route, value):
    """The plain way to follow a route."""
    if not route:
        return [] if value is None else [value]
    step, rest = route[0], route[1:]
    if isinstance(step, Each) and step.where:
        items = value if type(value) is list else [value] if type(value) is dict else []
        has = step.where[0][0].test == "has"
        children = [item for item in items if (type(item) is dict and item.get("a") is not None) == has]
    elif isinstance(step, str):
        children = [value.get(step)] if type(value) is dict else []
    else:
        items = value if type(value) is list else []
        children = items if isinstance(step, Each) else items[step:][:1]
    return [found for child in children for found in walked(rest, child)]


def answered(query, value):
    found = [each for route in query.path for each in walked(route, value)]
    if isinstance(query, First):
        return next(filter(None, found), found[0] if found else None)
    return [each for each in found if query.kind in (None, type(each))]


@given(st.lists(QUERIES, max_size=4).map(tuple), st.lists(VALUES, min_size=5))
def test_queries_that_walk_together_get_the_answers_of_a_plain_walk(queries, values):
    for value in values:
        expected = tuple(answered(query, value) for query in queries)
        assert search(queries)(value) == expected
        assert type(value) is not dict or search(queries, of_object=True)(value) == expected


def test_routes_may_branch_hundreds_of_times():
    value = {}
    for depth in range(150):
        value = {"a": value, "b": depth}
    assert every(tuple(("a",) * depth + ("b",) for depth in range(150)))(value) == list(range(150))[::-1]


def test_routes_may_share_hundreds_of_steps():
    value = {"x": 1, "y": 2}
    for _ in range(200):
        value = {"a": value}
    assert every(tuple(("a",) * 200 + (last,) for last in "yx"))(value) == [2, 1]


@pytest.mark.parametrize("items", [[{"a": 1}, {"a": "},{"}], ["word", {"a": 1}], [{"a": 1}, None, {"a": 2}]])
def test_a_json_array_gives_the_same_events_however_it_is_split(items):
    data, results = json.dumps(items).encode(), []
    for size in range(1, len(data) + 1):
        feed = JsonArray().feed
        results.append([event for at in range(0, len(data), size) for event in feed(data[at : at + size])])
    assert results[0] and all(events == results[0] for events in results)


@pytest.mark.parametrize(
    ("text", "filled"), [("100%% %%b", "100% %b"), ("%text%", "%s %b"), ("5%% %text%", "5% %s %b")]
)
def test_percent_signs_stay_text_in_a_template_and_in_its_values(text, filled):
    fill = filler({"%d": text}, ["text"])
    assert json.loads(fill({"text": b'"%s %b"'})) == {"%d": filled}
