"""What a call is charged, for each thing that a reply or a descriptor can say about its cost."""

import json
from contextlib import suppress

import pytest

import llmvendor
from llmvendor import CostCeilingReached, Request, Usage, User
from llmvendor.plan.compare import compare
from support import ROOT, SHARED, chat, delta, descriptor, needs_shared, offline, sse

SONNET, OPUS, GPT = 'name="claude-sonnet-5-6"', 'name="claude-opus-5-6"', 'name="gpt-5.5"'
DOLLAR_A_TOKEN = 'name="m" inputprice="1000000" outputprice="1000000"'
SEARCH = '<set at="tools">[{"type": "web_search_20260318", "name": "web_search", "max_uses": 3}]</set>'
ONE_HOUR = '<set at="cache_control">{"type": "ephemeral", "ttl": "1h"}</set>'
PRIORITY = '<set at="service_tier">"priority"</set>'
TIER_PARAM = '<param name="tier">{"service_tier": "%value%"}</param>'


def plan(dialect, model, children="", attributes="", url="http://127.0.0.1:9"):
    return llmvendor.compile_string(
        descriptor(url, dialect, f'maxtokensperrequest="100" {attributes}', children, model)
    )


def shipped(vendor, model, children="", attributes=""):
    return (
        f'<llm name="main" apikeyref="TEST_KEY" retries="0" maxtokensperrequest="100" {attributes}>'
        f"<llmvendor {vendor}>{children}<models><model {model}/></models></llmvendor></llm>"
    )


def charged(plan, *chunks, request="hi"):
    llm, _ = offline(plan, *chunks)
    with suppress(llmvendor.LLMError):
        if isinstance(chunks[0], dict):
            llm.complete(request)
        else:
            with llm.stream(request) as stream:
                list(stream)
    return llm.stats().cost


def reserved(plan, request="hi"):
    """A reply that is cut before it says anything costs the whole reservation."""
    return charged(plan, b": \n\n", request=request)


def claude(model="claude-sonnet-5-6", **usage):
    usage = {"input_tokens": 1000, "output_tokens": 100} | usage
    return {"model": model, "content": [{"type": "text", "text": "a"}], "stop_reason": "end_turn", "usage": usage}


def with_usage(**usage):
    return chat() | {"usage": usage}


def start(**usage):
    return sse({"type": "message_start", "message": {"content": [], "usage": {"output_tokens": 1} | usage}})


def text(piece):
    return sse({"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": piece}})


def stop(**usage):
    return sse({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage})


END = sse({"type": "message_stop"})
OVERLOADED = sse({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}})
TOKENS = {"prompt_tokens": 1000, "completion_tokens": 100}


@needs_shared
def test_a_recorded_reply_costs_what_it_was_billed():
    bills = [json.loads(line) for line in (SHARED / "traffic/bills.jsonl").read_text().splitlines()]
    assert len(bills) > 20
    for bill in bills:
        assert charged(plan(bill["dialect"], DOLLAR_A_TOKEN), bill["reply"]) == pytest.approx(bill["billed"], abs=1e-9)


@pytest.mark.parametrize(
    ("usage", "cost"),
    [
        ({"cost": 3}, 3),
        ({"cost": 0}, 0),
        ({"cost": {"total_cost": 0.25}}, 0.25),
        ({"cost_in_usd_ticks": 5 * 10**9}, 0.5),
        ({"cost": 0.1, "is_byok": True, "cost_details": {"upstream_inference_cost": 2}}, 2.1),
        ({"cost": 0, "is_byok": True, "cost_details": {"upstream_inference_cost": 2}}, 2),
        ({"cost": 0.1, "is_byok": True, "cost_details": {"upstream_inference_cost": None}}, 0.108),
        ({"cost": 0.1, "is_byok": False, "cost_details": {"upstream_inference_cost": 2}}, 0.1),
        ({"cost": "3"}, 3),
        ({"cost": {"total_cost": "2.5e-1"}}, 0.25),
        ({"cost_in_usd_ticks": "5000000000"}, 0.5),
        ({"cost": "0.1", "is_byok": True, "cost_details": {"upstream_inference_cost": "2.00"}}, 2.1),
        *[({"cost": nonsense}, 0.008) for nonsense in ("", "free", "-1", "NaN", "1e999")],
        *[({"cost": nonsense}, 0.008) for nonsense in (-1, True, None, [], 1e300)],
    ],
)
def test_a_stated_cost_wins(usage, cost):
    assert charged(plan("openai-chat", GPT), with_usage(**TOKENS, **usage)) == cost
    events = delta("a"), delta(finish="stop"), sse({"usage": TOKENS | usage}), sse(b"[DONE]")
    assert charged(plan("openai-chat", GPT), *events) == cost


def test_a_stated_cost_may_have_more_digits_than_a_float():
    events = delta("a", "stop"), sse(b'{"usage": {"cost": 0.250000000000000000001}}'), sse(b"[DONE]")
    assert charged(plan("openai-chat", GPT), *events) == 0.25


@pytest.mark.parametrize(
    ("children", "tier", "cost"),
    [
        ("", None, 0.008),
        ("", "priority", 0.02),
        ("", "flex", 0.004),
        (PRIORITY, "default", 0.008),
        (PRIORITY, None, 0.02),
        ('<set at="service_tier">"flex"</set>', None, 0.008),
    ],
)
def test_the_tier_that_answered_counts_else_the_one_asked_for(children, tier, cost):
    compiled = plan("openai-chat", GPT, children)
    assert charged(compiled, with_usage(**TOKENS) | {"service_tier": tier}) == cost
    assert charged(compiled, delta("a", "stop"), sse({"usage": TOKENS, "service_tier": tier}), sse(b"[DONE]")) == cost


@pytest.mark.parametrize(("prices", "cost"), [((5, 30), 0.02), ((12.5, 75), 0.02), ((4, 24), 0.016)])
def test_own_prices_that_are_already_the_tiers_are_not_raised_again(prices, cost):
    compiled = plan("openai-chat", '{} inputprice="{}" outputprice="{}"'.format(GPT, *prices), PRIORITY)
    assert charged(compiled, with_usage(**TOKENS)) == cost


@pytest.mark.parametrize(
    ("children", "usage", "cost"),
    [
        ("", {"cache_creation_input_tokens": 1000}, 0.011),
        (ONE_HOUR, {"cache_creation_input_tokens": 1000}, 0.014),
        ("", {"cache_creation_input_tokens": 1000, "cache_creation": {"ephemeral_1h_input_tokens": 500}}, 0.0125),
        (ONE_HOUR, {"cache_creation_input_tokens": 1000, "cache_creation": {"ephemeral_1h_input_tokens": 0}}, 0.011),
        (SEARCH, {"server_tool_use": {"web_search_requests": 2}}, 0.026),
        (SEARCH, {}, 0.006),
        ("", {"speed": "fast", "inference_geo": "us"}, 0.0132),
        ("", {"iterations": [{"input_tokens": 9000, "output_tokens": 900}, claude()["usage"]]}, 0.06),
    ],
)
def test_caches_searches_and_speed_are_priced(children, usage, cost):
    assert charged(plan("anthropic", OPUS, children), claude(**usage)) == cost


def test_a_long_prompt_moves_the_whole_call_to_the_higher_price():
    assert charged(plan("openai-chat", 'name="gpt-6-luna"'), chat(usage=(300_000, 1000))) == 0.06075


def test_searches_are_counted_where_a_reply_only_lists_them():
    message = {"type": "message", "content": [{"type": "output_text", "text": "a"}]}
    reply = {"status": "completed", "output": [{"type": "web_search_call"}] * 2 + [message], "usage": claude()["usage"]}
    assert charged(plan("openai-responses", GPT), reply) == 0.028
    candidate = {"content": {"parts": [{"text": "a"}]}, "finishReason": "STOP"}
    candidate["groundingMetadata"] = {"webSearchQueries": ["a", "b"]}
    reply = {"candidates": [candidate], "usageMetadata": {"promptTokenCount": 1000, "candidatesTokenCount": 100}}
    gemini = plan("google", 'name="gemini-3.8-flash"')
    assert charged(gemini, reply) == charged(gemini, sse(reply)) == 0.03025


def test_a_fee_for_each_request_is_reserved_and_charged():
    sonar = llmvendor.compile_string(
        shipped(
            'extends="openai-compatible" endpoint="http://127.0.0.1:9/chat/completions"',
            'name="m" inputprice="1" outputprice="1"',
            '<billing><charge name="request" price="0.012"/></billing>',
        )
    )
    assert charged(sonar, with_usage(**TOKENS)) == 0.0131
    assert 0.012 < reserved(sonar) < 0.013


def test_cohere_bills_its_billed_units_and_usage_stays_what_was_used():
    usage = {"billed_units": {"input_tokens": 7, "output_tokens": 3}, "cached_tokens": 100}
    usage["tokens"] = {"input_tokens": 500, "output_tokens": 5}
    reply = {"message": {"content": [{"type": "text", "text": "a"}]}, "finish_reason": "COMPLETE", "usage": usage}
    response = offline(plan("cohere", DOLLAR_A_TOKEN), reply)[0].complete("hi")
    assert (response.cost, response.usage) == (10, Usage(400, 100, 0, 5))


@pytest.mark.parametrize(
    ("answered", "cost"), [("openai/gpt-5.5", 0.008), ("cheap-2026-01-01", 0.0011), ("renamed", 0.008)]
)
def test_the_model_that_answered_is_charged(answered, cost):
    model, fallback = 'name="cheap" inputprice="1" outputprice="1"', '<set at="models">["openai/gpt-5.5"]</set>'
    compiled = llmvendor.compile_string(shipped('extends="openrouter"', model, fallback))
    assert charged(compiled, with_usage(**TOKENS) | {"model": answered}) == cost
    assert reserved(compiled) > 100 * 30 / 1e6
    assert [each.name for each in compiled.models] == ["cheap"]


@pytest.mark.parametrize(
    ("vendor", "model", "price"),
    [
        ('type="openai" endpoint="https://api.openai.com/v1/responses"', GPT, 5),
        ('type="openai" endpoint="https://eu.api.openai.com/v1/responses"', GPT, 5.5),
        ('type="openai" endpoint="https://eu.api.openai.com/v1/responses"', 'name="gpt-4.1"', 2),
        *[
            (
                f'extends="vertex-claude" endpoint="https://{host}aiplatform.googleapis.com/v1/projects/p/locations/'
                f'{place}/publishers/anthropic/models/%model%:rawPredict"',
                SONNET,
                price,
            )
            for host, place, price in (("", "global", 2), ("us-east5-", "us-east5", 2.2))
        ],
        ('type="openai" endpoint="https://llm.example.com/v1/responses"', 'name="prod" like="gpt-5.5"', 5),
    ],
)
def test_an_endpoint_has_the_price_of_its_region(vendor, model, price):
    assert llmvendor.compile_string(shipped(vendor, model)).models[0].prices[0].input == price


@pytest.mark.parametrize(
    ("usage", "read"),
    [
        ({"input_tokens": 9, "output_tokens": 2}, Usage(9, 0, 0, 2)),
        ({"promptTokens": 9, "completionTokens": 2}, Usage(9, 0, 0, 2)),
        ({"completion_tokens": 2, "total_tokens": 11}, Usage(9, 0, 0, 2)),
        ({"prompt_tokens": 0, "input_tokens": 9, "completion_tokens": 0, "output_tokens": 2}, Usage(9, 0, 0, 2)),
        ({"input_tokens": 9, "cache_read_input_tokens": 4, "output_tokens": 2}, Usage(9, 4, 0, 2)),
        ({"prompt_tokens": 9, "cache_creation_input_tokens": 4, "completion_tokens": 2}, Usage(5, 0, 4, 2)),
        ({"prompt_tokens": 9, "cached_tokens": 40, "completion_tokens": 2, "total_tokens": 51}, Usage(9, 40, 0, 2)),
    ],
)
def test_usage_is_read_in_the_spellings_of_gateways(usage, read):
    assert offline("openai-chat", with_usage(**usage))[0].complete("hi").usage == read


@pytest.mark.parametrize(
    ("usage", "input_stands", "output_stands"),
    [
        ({"completion_tokens": 7}, True, False),
        ({"prompt_tokens": 0, "completion_tokens": 7}, True, False),
        ({"prompt_tokens": 5}, False, True),
        ({"prompt_tokens": 5, "completion_tokens": 0}, False, True),
        ({"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0, "cost": 0}, True, True),
    ],
)
def test_a_missing_figure_or_a_zero_is_not_a_count(usage, input_stands, output_stands):
    compiled = plan("openai-chat", DOLLAR_A_TOKEN)
    most_input = charged(compiled, chat(usage=None)) - 100
    assert charged(compiled, with_usage(**usage)) == (most_input if input_stands else 5) + (100 if output_stands else 7)


@pytest.mark.parametrize(
    ("events", "cost"),
    [
        ([start(input_tokens=5000), text("a"), stop(input_tokens=0, output_tokens=7), END], 5007),
        ([start(input_tokens=5000), text("a"), stop(output_tokens=7)], 5007),
        ([start(input_tokens=5000), text("a")], 5100),
        ([start(input_tokens=5000), OVERLOADED], 5100),
        ([start(input_tokens=5000), text("a"), text("b"), stop(), END], 5100),
        ([OVERLOADED], 0),
        ([sse({"type": "ping"}), OVERLOADED], 0),
        ([json.loads(OVERLOADED[5:])], 0),
    ],
)
def test_a_stream_is_charged_for_what_it_counted_and_keeps_the_rest_reserved(events, cost):
    assert charged(plan("anthropic", DOLLAR_A_TOKEN), *events) == cost


def test_an_error_after_the_work_began_is_not_free():
    failure = {"error": {"message": "upstream failed", "code": 502}}
    compiled = plan("openai-chat", DOLLAR_A_TOKEN)
    assert charged(compiled, delta("a"), sse(failure)) == reserved(compiled)
    assert charged(compiled, chat(usage=None) | failure) > 100
    assert charged(compiled, chat() | failure) == 15


def test_a_cancelled_stream_counts_the_input_that_was_reported():
    llm, _ = offline(plan("anthropic", DOLLAR_A_TOKEN), start(input_tokens=5000), text("a"), text("b"))
    with llm.stream("word " * 4000) as stream:
        next(iter(stream))
    assert (llm.stats().cost, llm.stats().tokens_in) == (5100, 5000)
    with pytest.raises(llmvendor.StreamCancelled) as cancelled:
        _ = stream.response
    assert (cancelled.value.cost, cancelled.value.usage.input_uncached) == (5100, 5000)


def test_a_call_reserves_for_what_its_descriptor_turns_on():
    prompt = "7" * 100_000

    def worst(dialect, model, children="", **params):
        return pytest.approx(reserved(plan(dialect, model, children), Request([User(prompt)], params=params)), rel=0.01)

    assert worst("anthropic", SONNET) == 0.201
    assert worst("anthropic", SONNET, cache=True) == 0.251
    assert worst("anthropic", SONNET, ONE_HOUR) == 0.401
    assert worst("anthropic", SONNET, SEARCH) == 4 * 0.2 + 3 * (0.05 + 0.01)
    assert worst("openai-chat", GPT, PRIORITY) == 2.5 * 0.503
    assert worst("openai-chat", GPT, TIER_PARAM) == 0.503
    assert worst("openai-chat", GPT, TIER_PARAM, tier="flex") == 0.503
    assert worst("openai-chat", GPT, TIER_PARAM, tier="priority") == 2.5 * 0.503
    assert worst("openai-chat", GPT, '<set at="n">50</set>') == 0.5 + 50 * 0.003
    assert worst("openai-chat", GPT, '<set at="n">2</set><set at="best_of">50</set>') == 0.5 + 50 * 0.003
    assert worst("openai-responses", f'{GPT} window="200000"', '<set at="conversation">"conv_1"</set>') == 1.003
    assert worst("openai-chat", f'{GPT} window="10000"') == 0.053


def test_deepinfra_states_its_cost_under_another_name():
    compiled = llmvendor.compile_string(shipped('extends="deepinfra"', DOLLAR_A_TOKEN))
    assert charged(compiled, with_usage(prompt_tokens=10, completion_tokens=5, estimated_cost=0.25)) == 0.25


def test_a_long_prompt_that_is_worth_a_fifth_of_the_ceiling_is_sent():
    prose = "The ledger is the bill, and it is never below what the vendor asks for. " * 6250
    compiled = plan("anthropic", SONNET, '<param name="cache" value="true"/>', 'costceiling="1"')
    llm, _ = offline(compiled, claude(input_tokens=100_000))
    assert llm.complete(prose).cost == 0.201
    with pytest.raises(CostCeilingReached):
        llm.complete("7" * len(prose))


WEB = '<set at="tools">[{"type": "web_search"}]</set>'
GROUNDED = '<set at="tools">[{"googleSearch": {}}]</set>'
IMAGES = '<set at="tools">[{"type": "image_generation"}]</set><set at="max_tool_calls">2</set>'
CHOICES = '<param name="n" type="integer"%s>{"n": "%%value%%"}</param>'


@pytest.mark.parametrize(
    ("dialect", "model", "children", "rule", "help", "mended"),
    [
        ("anthropic", SONNET, SEARCH.replace(', "max_uses": 3', ""), "unbounded-cost", '"max_uses"', SEARCH),
        ("openai-responses", GPT, WEB, "unbounded-cost", '"max_tool_calls"', WEB + '<set at="max_tool_calls">2</set>'),
        ("openai-chat", GPT, CHOICES % "", "unbounded-cost", "max=", CHOICES % ' max="4" value="2"'),
        (
            "google",
            'name="gemini-3.8-flash"',
            GROUNDED,
            "unbounded-cost",
            '<charge name="search" most="5"/>',
            GROUNDED + '<billing><charge name="search" most="5"/></billing>',
        ),
        (
            "openai-responses",
            GPT,
            IMAGES,
            "no-price",
            '<charge name="image" price=',
            IMAGES + '<billing><charge name="image" price="0.2"/></billing>',
        ),
        (
            "openai-chat",
            GPT,
            '<set at="models">["house"]</set>',
            "no-price",
            "inputprice",
            '<set at="models">["gpt-6-luna"]</set>',
        ),
    ],
)
def test_what_cannot_be_bounded_is_an_error_only_under_a_ceiling(dialect, model, children, rule, help, mended):
    with pytest.raises(llmvendor.ConfigError) as refusal:
        plan(dialect, model, children, 'costceiling="5"')
    [found] = [each for each in refusal.value.diagnostics if each.severity == "error"]
    assert (found.rule, help in found.help) == (rule, True)
    assert reserved(plan(dialect, model, mended, 'costceiling="5"')) > reserved(plan(dialect, model))
    assert plan(dialect, model, children)


def test_a_plan_pins_only_what_its_models_need():
    billing = plan("anthropic", SONNET).billing
    assert [(tariff.model, tariff.fees) for tariff in billing.tariffs] == [("claude-sonnet-5-6", (("search", 0.01),))]
    unpriced = plan("openai-responses", 'name="house"').billing
    assert not (unpriced.tariffs or unpriced.uses or unpriced.tiers or unpriced.charges)


def test_audio_is_reserved_and_charged_at_its_own_price():
    compiled = plan("openai-chat", 'name="gpt-audio"')
    usage = TOKENS | {"prompt_tokens_details": {"audio_tokens": 400}}
    assert charged(compiled, with_usage(**usage)) == (600 * 2.5 + 400 * 32 + 100 * 10) / 1e6
    ten_seconds = llmvendor.Audio(b"ID3" + bytes(7500), "audio/mpeg")
    assert reserved(compiled, Request([User(ten_seconds)])) > 10 * 32 * 32 / 1e6


def test_a_plan_of_format_1_settles_by_its_pinned_prices(monkeypatch):
    stored = llmvendor.load_plan(ROOT / "golden/stored/plan-1.json")
    monkeypatch.setenv(stored.http.key_ref.removeprefix("env:"), "test")
    price = next(model.prices[0] for model in stored.models if model.name == stored.default_model)
    reply = claude(cost=9, speed="fast", server_tool_use={"web_search_requests": 5})
    assert charged(stored, reply) == pytest.approx((1000 * price.input + 100 * price.output) / 1e6)


@pytest.mark.parametrize("usage", [{"cost": 9e14}, {"prompt_tokens": 9e14, "completion_tokens": 9e14}])
def test_an_absurd_figure_spends_the_budget_and_breaks_nothing(server, usage):
    server.answer(with_usage(**usage))
    llm = llmvendor.connect(plan("openai-chat", GPT, attributes='costceiling="1"', url=server.url))
    assert llm.interact("hi") == "hello"
    with pytest.raises(CostCeilingReached):
        llm.interact("hi")


def test_a_change_of_fees_is_a_risky_change():
    before, after = (
        llmvendor.compile_string(shipped('type="anthropic"', SONNET, children))
        for children in ("", '<billing><charge name="search" price="0"/></billing>')
    )
    assert [(each.risky, each.message) for each in compare({"a": before}, {"a": after})] == [
        (True, "the billing rules change")
    ]


def test_a_mistake_in_a_billing_path_is_reported_once():
    xml = shipped('type="anthropic"', SONNET, '<billing cost="usage.a; usage.b[ / 100"/>', 'costceiling="1"')
    assert [found.rule for found in llmvendor.lint_string(xml)] == ["path-syntax"]


@needs_shared
def test_a_recorded_answer_with_usage_leaves_nothing_reserved():
    from test_recordings import CASES, body_of, call

    plans = {dialect: plan(dialect, DOLLAR_A_TOKEN) for dialect in {case["dialect"] for case in CASES.values()}}
    overcharged = []
    for name, case in CASES.items():
        if usage := case["expected"].get("usage"):
            llm, _ = offline(plans[case["dialect"]], body_of(case), headers=case["response"]["headers"])
            if call(llm, case).cost > sum(usage.values()) + 0.5:  # Searches add their fees.
                overcharged.append(name)
    assert overcharged == ["cohere-image"]  # Its billed units count the image, and its tokens do not.
