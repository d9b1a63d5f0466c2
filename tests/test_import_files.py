"""llmvendor import litellm: files as people save them, bad files, secrets, and that nothing is dropped silently."""

import re
import sys

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import llmvendor
from test_import import entry, imported, plan, said

SMALL = "# café\nmodel_list:\n  - model_name: a\n    litellm_params:\n      model: groq/x\n      made_up: 1\n"
RICH = """\
shared: &shared
  timeout: 20
  temperature: 0.1
  nonsense: 1
unused: &unused
  rpm: 1
model_list:
  - model_name: chat
    litellm_params:
      <<: *shared
      model: azure/prod
      api_base: https://a.openai.azure.com
      api_key: os.environ/A_KEY
      api_version: 2024-10-21
      rpm: 11
      rpm: 12
      weight: 3
      order: 1
      max_budget: 5
      budget_duration: 1d
      stream: true
      extra_headers:
        X-Team: search
      extra_body:
        data:
          size: 3
        odd key: 4
    model_info:
      id: one
      base_model: azure/gpt-4.1
      input_cost_per_token: 0.000001
      output_cost_per_token: 0.000002
      supports_vision: false
      description: words
  - model_name: chat
    tpm: 70000
    litellm_params:
      <<: *shared
      model: bedrock/us.amazon.nova-pro-v1:0
      litellm_credential_name: aws
      temperature: 0.2
      weight: 2
      order: 1
      seed: 4
      stop:
        - END
  - model_name: long one
    litellm_params:
      model: gemini/gemini-3.8-flash
      max_tokens: 900
      num_retries: 4
      weight: 7
      order: 3
      cooldown_time: 5
      thinking:
        type: enabled
        budget_tokens: 600
  - model_name: vectors
    litellm_params:
      model: openai/text-embedding-3-small
      rpm: 5
credential_list:
  - credential_name: aws
    credential_values:
      aws_region_name: us-east-2
      aws_profile_name: work
    credential_info:
      owner: me
environment_variables:
  REDIS_HOST: redis
router_settings:
  num_retries: 3
  cooldown_time: 15
  timeout: 50
  allowed_fails: 2
  fallbacks:
    - chat:
        - long one
        - nobody
  context_window_fallbacks:
    - chat:
        - model: long one
          messages: shorter
  model_group_alias:
    best:
      model: chat
      hidden: true
litellm_settings:
  num_retries: 6
  default_fallbacks:
    - vectors
  callbacks:
    - otel
general_settings:
  master_key: os.environ/MASTER
"""


def leaves(node):
    if isinstance(node, yaml.ScalarNode):
        return [node]
    children = node.value if isinstance(node, yaml.SequenceNode) else [value for _, value in node.value]
    return [leaf for child in children for leaf in leaves(child)]


def block(lines, number):
    """The numbers of a line and of those indented under it."""
    indent = len(lines[number - 1]) - len(lines[number - 1].lstrip())
    ends = (end for end in range(number, len(lines)) if len(lines[end]) - len(lines[end].lstrip()) <= indent)
    return range(number, next(ends, len(lines)) + 1)


def test_every_leaf_changes_the_output_or_is_reported():
    result, lines = imported(RICH), RICH.splitlines()
    reports = [each for each in result.remarks if each.kind == "left out" or each.rule == "dead-fallback"]
    reported = {number for each in reports for number in block(lines, each.line)}
    silent, checked = [], 0
    for leaf in set(leaves(yaml.compose(RICH))):
        if leaf.start_mark.line + 1 not in reported:
            other = "true" if leaf.value == "false" else re.sub(r"[1-8](?=\D*$)", "9", leaf.value)
            other = f"{other}x" if other == leaf.value else other
            checked += 1
            if imported(RICH[: leaf.start_mark.index] + other + RICH[leaf.end_mark.index :]).xml == result.xml:
                silent.append(lines[leaf.start_mark.line].strip())
    assert silent == [] and checked > 35


@pytest.mark.parametrize(
    "data",
    [
        SMALL.encode("utf-8-sig"),
        SMALL.encode("utf-16"),
        SMALL.encode("utf-16-be"),
        SMALL.encode("cp1252"),
        SMALL.replace("\n", "\r\n").encode(),
        SMALL.replace("\n", "\r").encode(),
        SMALL.replace("  ", "\t").encode(),
        SMALL.replace(": ", ":\t").replace("x\n", "x\t\n").encode(),
        f"{SMALL}---\n".encode(),
    ],
)
def test_files_as_people_save_them(cli, tmp_path, data):
    (tmp_path / "c.yaml").write_bytes(data)
    result = cli("import", "litellm", "c.yaml")
    assert (result.exit_code, result.stdout) == (0, imported(SMALL).xml)
    assert "c.yaml:6: left out: model_list[0].litellm_params.made_up" in result.stderr


def test_includes_extend_lists_and_may_loop(cli, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "c.yaml").write_text(f"include: [sub/more.yaml]\n{SMALL}")
    (tmp_path / "sub/more.yaml").write_text(SMALL.replace(": a", ": b") + "include: [../c.yaml]\n")
    result = cli("import", "litellm", "c.yaml")
    assert re.findall('<llm name="(.)"', result.stdout) == ["a", "b"] and "sub/more.yaml:6: left out" in result.stderr


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ":1: this is not a LiteLLM config"),
        ("\n- a\n- b", ":2: this is not a LiteLLM config"),
        ("<llm name='a'/>", ":1: this is not a LiteLLM config"),
        ("a: 1\nmodel_list: 3", ":2: model_list lists no models"),
        ("a: 1\nb: c: d", ":2: this is not YAML"),
        ("a: é\nb: \x00", ":2: this is not YAML"),
        ("a: 1\nb: !!python/object/apply:os.getcwd []", ":2: the value has a YAML tag"),
        ("a: 1\nb: &b [*b]", ":2: the alias names no anchor"),
        ("a: 1\nb: {{ x }}", ":2: a key is not text"),
        ("a: 1\n---\nb: 2", ":3: a config is one YAML document"),
        ("a: 1\ninclude: [gone.yaml]", ":2: the included file was not found"),
        pytest.param("- " * 100_000, "nests too deep", id="deep"),
        pytest.param(BOMB, "too large", id="many aliases"),
        pytest.param(f"a: &a {'x' * 100_000}\nb: [{'*a,' * 1000}]", ":2: the config is too large", id="long aliases"),
    ],
)
def test_what_is_not_a_config(cli, text, words):
    result = cli("import", "litellm", "-", input=text.encode())
    assert (result.exit_code, result.stdout) == (2, "") and words in result.stderr


KEYS = ["sk-" + "aB3dE5fG7h" * 4, "0123456789abcdef" * 2, "correct horse", "sk-1234", "98765432109"]
PLACES = [
    "api_base: https://me:KEY@h.example.com/v1",
    "api_base: https://h.example.com/v1?api-key=KEY&v=1",
    "api_base: https://h.example.com/v1?code=KEY",
    "api_base: https://h.example.com/v1?v=1&t=KEY",
    "api_base: https://h.example.com/v1?KEY",
    "api_base: https://h.example.com/v1?v=1;t=KEY",
    "api_base: '${B:-https://h.example.com/v1?t=KEY}'",
    "api_base: os.environ/B\nenvironment_variables: {B: 'https://h.example.com/v1?t=KEY'}",
    "api_base: 'https://h.example.com/v1?t=${T}'\nenvironment_variables: {T: KEY}",
    "extra_headers: {X-Target: 'https://h.example.com/v1?t=KEY'}",
    "extra_headers: {X-Path: '/v1?t=KEY'}",
    "extra_headers: {X-Access-Code: KEY}",
    "extra_body: {hook: 'https://h.example.com/done?t=KEY'}",
    "extra_body: {passcode: KEY}",
    "extra_headers: {X-Proxy-Pass: KEY}",
    "extra_headers: {Authorization: Bearer KEY}",
    "extra_headers: {X-Portkey-Api-Key: KEY}",
    "extra_body: {auth: {password: KEY}}",
    "api_key: '${SOME:-KEY}'",
    "api_key: [KEY]",
    "api_key: {KEY: 1}",
    "api_key: KEY\n      api_key: other",
    "api_key: KEY: broken",
    "api_key: *KEY",
    "aws_secret_access_key: KEY",
    *(
        f"api_key: KEY\n      {copy}"
        for copy in (
            "api_base: https://h.example.com/KEY/v1",
            "extra_headers: {X-Other: a KEY, KEY: b}",
            "extra_body: {a: [KEY], KEY: 1}",
            "user: KEY",
            "seed: KEY",
            "rpm: KEY",
            "KEY: 1",
            "fallbacks: [KEY]",
            "base_model: KEY",
            "model: KEY/x",
            "custom_llm_provider: KEY",
            "ssl_verify: KEY",
            "api_base: os.environ/B\nenvironment_variables: {B: 'https://h.example.com/KEY'}",
            "rpm: 1\n  - {model_name: KEY, litellm_params: {model: groq/x}}",
            "rpm: 1\nrouter_settings: {model_group_alias: {KEY: a}}",
        )
    ),
]


@pytest.mark.parametrize("place", PLACES)
def test_a_literal_key_is_never_shown(cli, place):
    for key in KEYS:
        text = SMALL.replace("made_up: 1", place.replace("KEY", key))
        result = cli("import", "litellm", "-", input=text)
        assert key.replace(" ", "-") not in (result.stdout + result.stderr).replace(" ", "-")
        assert "<stdin>:" in result.stderr
        assert not result.stdout or llmvendor.compile_string(result.stdout, "a")


def test_a_query_keeps_only_the_parameters_that_are_known_to_be_public():
    base = "https://f.example.com/v1?code=aB3x9Q&api-version=2024-10-21&tenant=acme"
    result = imported({"model_list": [entry("m", "openai/x", api_base=base, extra_headers={"X-Copy": "aB3x9Q"})]})
    assert llmvendor.compile_string(result.xml).http.url == (
        "https://f.example.com/v1/chat/completions?api-version=2024-10-21"
    )
    assert "left out: a part of model_list[0].litellm_params.api_base: it may be a secret" in said(result)
    assert "aB3x9Q" not in result.xml + said(result)


def test_each_literal_key_gets_a_variable_of_its_own():
    keys = ["first-secret", "second-secret", "first-secret", "os.environ/GROQ_API_KEY_2", None]
    models = [entry(f"m{number}", api_key=key) for number, key in enumerate(keys)]
    result = imported(
        {"model_list": [*models, entry("own", "openai/x", api_base="https://h.example.com", api_key="third")]}
    )
    first, second, again, named, usual, own = re.findall('apikeyref="(.*?)"', result.xml)
    assert first == again and len({first, second, named, usual, own}) == 5 and own == "OWN_API_KEY"
    assert f"put it in the variable {second}" in said(result)


JUNK = st.recursive(
    st.sampled_from(
        [None, True, 0, -1, 1.5, 1e300, "", " ", "*", "chat", "os.environ/X", "%a%", "a/b", "²", "http://["]
    ),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["model", "chat", "", "*"]), inner, max_size=2)
    ),
    max_leaves=3,
)


def slots(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [slot for key in keys for slot in [(value, key), *slots(value[key])]]


@settings(max_examples=60, deadline=None, database=None)
@given(st.data())
def test_a_value_of_any_type_anywhere_is_no_crash(data):
    config = yaml.load(RICH, yaml.CSafeLoader)
    for holder, key in data.draw(st.lists(st.sampled_from(slots(config)[1:]), min_size=1, max_size=3)):
        holder[key] = data.draw(JUNK)
    try:
        result = imported(yaml.dump(config, Dumper=yaml.CSafeDumper))
    except llmvendor.ConfigError as error:
        assert "model_list" in str(error)
    else:
        assert not {each.rule for each in result.remarks} & {"xml-syntax", "json-syntax", "route-member", "duplicate"}


def test_the_work_is_linear():
    def calls(size):
        models = [entry(f"m {n}", "groq/x", api_key=f"literal-{n:05}", made_up=1) for n in range(size)]
        fallbacks = [{f"m {n}": [f"m {(n + 1) % size}", f"gone {n}"]} for n in range(size)]
        counted = []
        sys.setprofile(lambda *_: counted.append(None))
        try:
            result = imported({"model_list": models, "router_settings": {"fallbacks": fallbacks, "max_fallbacks": 2}})
        finally:
            sys.setprofile(None)
        assert plan(result, "m-0")
        return len(counted)

    calls(5)
    assert calls(120) < 4.4 * calls(30)


def test_ordinary_settings_are_not_taken_for_keys():
    body = {"two_pass": True, "first_pass": "qwen3-32b", "language": {"code": "en"}}
    headers = {"HTTP-Referer": "https://app.example.com/?utm_source=x"}
    deployment = entry(
        "m", "openai/qwen3-32b", api_base="https://h.example.com/v1", extra_body=body, extra_headers=headers
    )
    sent = llmvendor.Connection(llmvendor.compile_string(imported({"model_list": [deployment]}).xml)).preview("x")
    assert body.items() <= sent.body.items() and headers.items() <= sent.headers.items()
