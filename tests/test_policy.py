"""A project's policy, and mistakes in its settings."""

import codecs
import json
import re
import tomllib

import pytest

import llmvendor
from llmvendor.diagnostics.source import Source
from llmvendor.lint.project_rules import ProjectRule
from llmvendor.lint.rules import RULES
from llmvendor.lint.toml_places import Places
from llmvendor.lowering.shipped import shipped
from llmvendor.lowering.url_models import model_in_path
from llmvendor.testing import FakeLLM
from support import ROOT

CLAUDE = '<models><model name="claude-sonnet-5-6"/></models>'
POLICY = "[tool.llmvendor.policy]\n"


def llm(vendor='type="anthropic"', children=CLAUDE, attributes="", name="main"):
    return f'<llm name="{name}" apikeyref="TEST_KEY" {attributes}>\n<llmvendor {vendor}>{children}</llmvendor></llm>'


def at(url, children=CLAUDE):
    return llm(f'type="anthropic" endpoint="{url}/v1/messages"', children)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes files into a repository, which becomes the current folder."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write


def marked(found):
    line, carets = found.snippet.split("\n")
    return line[carets.index("^") : len(carets)]


def breaches(path="a.xml"):
    return [marked(found) for found in llmvendor.lint_file(path) if found.rule == "policy"]


@pytest.mark.parametrize("name", [name for name, rule in RULES.items() if isinstance(rule, ProjectRule)])
def test_a_project_rules_examples_are_true(name, project, cli):
    for good, rules in ((False, [name]), (True, [])):
        _, *parts = re.split(r"(?m)^# (\S+)\n", RULES[name].example(good))
        project(dict(zip(parts[::2], parts[1::2], strict=True)))
        assert [found["rule"] for found in json.loads(cli("lint", "--format", "json").stdout)] == rules


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (llm(), []),
        (at("https://A.b.Example.com.:8443"), []),
        (at("http://localhost:8000"), []),
        (at("http://[::1]:9"), []),
        (at("http://localhost:8001"), ["localhost"]),
        (at("https://example.com"), ["example.com"]),
        (at("https://notexample.com"), ["notexample.com"]),
        (at("https://a.example.com.other.test"), ["a.example.com.other.test"]),
        (at("https://other.test/a.example.com"), ["other.test"]),
        (at(r"https://other.test\.example.com"), [r"other.test\.example.com"]),
        (llm('extends="groq"', ""), ["groq"]),
        (llm('type="openai"', ""), ["openai"]),
        (llm(children='<stream endpoint="https://other.test/v1/messages"/>'), ["other.test"]),
        (llm('extends="./vendor.xml"'), ["other.test"]),
        (llm('extends="./vendor.xml" endpoint="https://a.example.com/v1/messages"'), []),
    ],
)
def test_hosts(project, xml, expected):
    hosts = 'hosts = ["api.anthropic.com", "*.example.com", "localhost:8000", "[::1]"]'
    vendor = '<llmvendor type="anthropic" endpoint="https://other.test/v1/messages"/>'
    project({"pyproject.toml": POLICY + hosts, "a.xml": xml, "vendor.xml": vendor})
    assert breaches() == expected


GOOGLE = "https://generativelanguage.googleapis.com/v1beta/models/gemini-3.8-flash:generateContent"
BEDROCK = "https://bedrock-runtime.us-east-1.amazonaws.com/model/{}/converse"
AZURE = "https://a.openai.azure.com/openai/deployments/big/chat/completions?api-version=2024-10-21"
CUSTOM = '<requesttemplate>{"text": "%input%"}</requesttemplate><responsetemplate>a</responsetemplate>'


@pytest.mark.parametrize(
    ("vendor", "children", "expected"),
    [
        ('type="anthropic"', CLAUDE, []),
        ('type="anthropic"', "", ["llmvendor"]),
        ('type="anthropic"', CLAUDE.replace("</m", '<model name="other" like="claude-opus-5-6"/></m'), ["other"]),
        ('type="anthropic"', CLAUDE + '<set at="model">"other"</set>', ['"other"']),
        ('type="anthropic"', CLAUDE + '<set at="model">"my-%model%"</set>', ['"my-%model%"']),
        ('type="anthropic"', CLAUDE + '<set at="fallbacks">[{"model": "other"}]</set>', ['"other"']),
        ('type="anthropic"', CLAUDE + '<set at="fallbacks">[{"model": "claude-opus-5-6"}]</set>', []),
        ('extends="vercel"', CLAUDE + '<set at="providerOptions.gateway.models">["other"]</set>', ['"other"']),
        ('extends="openrouter"', CLAUDE + '<set at="models">["claude-x", "other"]</set>', ['"other"']),
        ('type="anthropic"', CLAUDE + '<param name="m" type="string">{"model": "%value%"}</param>', ["param"]),
        (
            'type="anthropic"',
            CLAUDE + '<param name="m" type="string" values="claude-a">{"model": "%value%"}</param>',
            [],
        ),
        ('type="anthropic"', CLAUDE + '<request><streaming>{"model": "other"}</streaming></request>', ["streaming"]),
        ('type="google"', CLAUDE.replace("claude", "models/claude"), []),
        ('type="google"', CLAUDE + '<request modelprefix="claude-"/>', ["claude-sonnet-5-6"]),
        (
            'type="anthropic"',
            CLAUDE.replace("claude", "my-claude") + '<request modelprefix="my-"/>',
            ["my-claude-sonnet-5-6"],
        ),
        (f'type="google" endpoint="{GOOGLE}"', CLAUDE, [GOOGLE]),
        (f'type="custom" endpoint="{GOOGLE}"', CLAUDE + CUSTOM, [GOOGLE]),
        ('type="google"', CLAUDE + f'<stream endpoint="{GOOGLE}"/>', [GOOGLE]),
        (f'type="bedrock" endpoint="{BEDROCK.format("nova%3A0")}"', CLAUDE, [BEDROCK.format("nova%3A0")]),
        (f'type="bedrock" endpoint="{BEDROCK.format("%model%")}"', CLAUDE, []),
        (f'extends="azure" endpoint="{AZURE}"', CLAUDE, [AZURE]),
    ],
)
def test_models(project, vendor, children, expected):
    project({"pyproject.toml": POLICY + 'models = ["claude-*"]', "a.xml": llm(vendor, children.replace("<", "\n<"))})
    assert breaches() == expected


OVERRIDE = '{"targets": [{"override_params": {"model": "claude-a"}}, {"targets": [{"%s": {"model": "%s"}}]}]}'


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("x-portkey-config", OVERRIDE % ("override_params", "claude-b"), None),
        ("x-portkey-config", OVERRIDE % ("override_params", "%model%"), None),
        ("x-portkey-config", '{"retry": {"attempts": 2}, "metadata": {"model": "a label"}}', None),
        ("X-Portkey-Config", OVERRIDE % ("override_params", "other"), "the model other"),
        ("x-portkey-config", OVERRIDE % ("overrideParams", "%Model%"), "the model other"),
        ("x-portkey-config", r'{"override_params": {"m\u006fdel": "other"}}', "the model other"),
        ("x-portkey-config", '{"override_params": {"models": ["claude-a", "other"]}}', "the model other"),
        ("x-portkey-config", '{"provider": "azure-openai", "deployment_id": "big"}', "the model big"),
        ("x-portkey-config", "pc-saved", "the model pc-saved"),
        ("x-portkey-config", "pc-reviewed", None),
        ("x-portkey-config", "%secret%", "any model"),
        ("x-portkey-config", '{"targets": [%secret%]}', "any model"),
        ("x-portkey-azure-deployment-id", "big", "the model big"),
        ("x-portkey-azure-deployment-id", "%model%", None),
        ("Helicone-Fallbacks", '[{"onCodes": [500], "bodyKeyOverride": {"model": "other"}}]', "the model other"),
        ("Helicone-Fallbacks", '["claude-a", "other"]', "the model other"),
        ("azureml-model-deployment", "big", "the model big"),
        ("X-Team", "other", None),
    ],
)
def test_a_model_in_a_gateways_header(project, name, value, said):
    reference = ' secretref="CONFIG"' if "%secret%" in value else ""
    header = f"<header name='{name}' value='{value}'{reference}/>"
    settings = POLICY + 'models = ["claude-*", "pc-reviewed"]\n[tool.llmvendor.variables]\nModel = "other"'
    vendor = 'type="anthropic" endpoint="https://llm.example.com/v1/messages"'
    project({"pyproject.toml": settings, "a.xml": llm(vendor, header + CLAUDE)})
    found = llmvendor.lint_file("a.xml")
    assert [(each.rule, said in each.message) for each in found] == ([("policy", True)] if said else [])
    assert all(each.end_column - each.column == len(value) for each in found)


@pytest.mark.parametrize(
    ("vendor", "path", "model"),
    [
        ("google", "/v1beta/models/a:generateContent", "a"),
        ("google", "/v1beta/models/a:streamGenerateContent", "a"),
        ("google", "/v1beta/models/a/generateContent", "a"),
        ("google", "/models/team/v1beta/models/a:generateContent", "a"),
        ("google", "/v1beta/models/a/../b:generateContent", "b"),
        ("google", "/v1beta/other/a:generateContent", ""),
        ("bedrock", "/model/nova%3A0/converse/", "nova:0"),
        ("bedrock", "/model/arn:aws:bedrock:us-east-1:1:profile/a/converse", "arn:aws:bedrock:us-east-1:1:profile/a"),
        ("cloudflare", "/client/v4/accounts/1/ai/run/@cf/meta/a", "@cf/meta/a"),
        ("azure", "/openai/deployments/a/../b/chat/completions", "b"),
        ("anthropic", "/v1/models/a/messages", ""),
    ],
)
def test_the_model_in_a_path(vendor, path, model):
    assert model_in_path(path, shipped(vendor)) == model


def test_lint_and_the_policy_find_the_same_model_in_a_url(project):
    url = GOOGLE.replace("gemini-3.8-flash", "x/../gemini-3.8-flsah")
    project({"pyproject.toml": POLICY + 'models = ["x*"]', "a.xml": llm(f'type="google" endpoint="{url}"', "")})
    naming = [each.rule for each in llmvendor.lint_file("a.xml") if " gemini-3.8-flsah" in f" {each.message}"]
    assert sorted(naming) == ["policy", "unknown-model"]


def test_every_starter_passes_a_policy_that_allows_what_it_calls(project, cli):
    project({"pyproject.toml": POLICY + 'hosts = ["*"]\nmodels = ["*"]'})
    for vendor in json.loads(cli("vendors", "--json").stdout):
        assert llmvendor.lint_string(cli("init", vendor["name"]).stdout) == []


def test_a_route_needs_what_it_can_have_and_its_members_the_rest(project):
    route = '<llm name="chat"><route><use llm="a"/><fallback llm="b" model="gpt-5.5"/></route></llm>'
    members = llm(name="a", attributes='costceiling="9" timeout="9"') + llm('type="openai"', "", 'timeout="9"', "b")
    project({"pyproject.toml": POLICY + 'models = ["claude-*"]\nrequire = [\n"costceiling",\n"timeout"]'})
    project({"a.xml": f"<psySpec>{members}{route}</psySpec>"})
    assert [found.message for found in llmvendor.lint_file("a.xml") if found.rule == "policy"] == [
        "b has no costceiling, which the policy at pyproject.toml:4 requires",
        "b lists no models, and the policy at pyproject.toml:2 allows only some",
        "chat has no timeout, which the policy at pyproject.toml:5 requires",
        "the policy at pyproject.toml:2 does not allow the model gpt-5.5",
    ]


def test_nothing_below_loosens_a_policy(project, cli):
    comment = "<!-- llmvendor: ignore-file policy, retired-model -->"
    loose = '[tool.llmvendor]\nignore = ["policy", "retired-model"]\nexclude = ["*"]\npolicy.hosts = ["*"]'
    project({"pyproject.toml": POLICY + 'hosts = []\nlocked = ["retired-model"]', "app/pyproject.toml": loose})
    project({"app/a.xml": comment + llm('type="openai"', '<models><model name="gpt-4o"/></models>')})
    found = json.loads(cli("lint", "--format", "json").stdout)
    assert [(each["rule"], each["severity"], re.findall(r"\S+toml:\d", each["message"])) for each in found] == [
        ("policy", "error", ["pyproject.toml:2"]),
        ("retired-model", "error", ["pyproject.toml:3"]),
    ]
    project({"pyproject.toml": '[tool.llmvendor]\nexclude = ["app"]\npolicy.hosts = []'})
    assert cli("lint", "--skip-unrelated").exit_code == 0


def test_a_policy_follows_includes_routes_and_links(project, tmp_path):
    project({"strict/pyproject.toml": POLICY + "hosts = []", "strict/a.inc": llm(), "loose.inc": llm()})
    project({"strict/route.inc": '<llm name="r"><route><use llm="main"/></route></llm>'})
    for home, included in (("", "strict/a.inc"), ("strict/", "../loose.inc"), ("", "loose.inc strict/route.inc")):
        includes = "".join(f'<include file="{name}"/>' for name in included.split())
        project({f"{home}top.xml": f"<psySpec>{includes}</psySpec>"})
        assert breaches(f"{home}top.xml") == ["anthropic"]
    (tmp_path / "link.xml").symlink_to("strict/a.inc")
    assert (breaches("link.xml"), breaches("loose.inc")) == (["anthropic"], [])


def test_a_policy_stops_at_the_repository_and_a_nested_one_keeps_the_outer_settings(project):
    project({"pyproject.toml": '[tool.llmvendor]\nvariables.Name = "a"\npolicy.require = ["timeout"]'})
    project({"inner/.git": "", "inner/a.xml": llm(), "app/pyproject.toml": POLICY + 'models = ["claude-*"]'})
    project({"app/a.xml": llm(name="%Name%", attributes='timeout="9"')})
    assert llmvendor.lint_file("inner/a.xml") == llmvendor.lint_file("app/a.xml") == []


def test_a_policy_holds_wherever_a_descriptor_is_read(project, cli, tmp_path):
    project({"pyproject.toml": POLICY + 'require = ["costceiling"]', "a.xml": llm()})
    for command in ("lint a.xml", "lint -", "compile a.xml -o plans", "compile - -o plans", "run a.xml hi --dry-run"):
        result = cli(*command.split(), input=llm())
        assert (result.exit_code, "pyproject.toml:2" in result.output) == (1, True)
    assert not (tmp_path / "plans").exists()
    for read in (llmvendor.compile_file, llmvendor.connect, llmvendor.Connections, lambda path: FakeLLM(like=path)):
        with pytest.raises(llmvendor.ConfigError, match="has no costceiling"):
            read("a.xml")
    assert [found.rule for found in llmvendor.lint_string(llm())] == ["policy"]
    assert FakeLLM("Hi").interact("Hello") == "Hi"


@pytest.mark.parametrize(
    "settings",
    [
        '[ tool . "llmvendor" . policy ]\nhosts = []',
        "[tool]\nllmvendor.policy.hosts = []",
        "tool = { 'llmvendor' = { policy = { hosts = [] } } }",
        '[tool."llm\\u0076endor".policy]\r\nhosts = []\r\n',
        codecs.BOM_UTF8 + f"{POLICY}hosts = []".encode(),
        f"{POLICY}hosts = []".encode("utf-16"),
        f"{POLICY}hosts = []".encode("utf-16-be"),
    ],
)
def test_a_policy_is_found_however_it_is_spelt(project, settings):
    project({"pyproject.toml": settings, "a.xml": llm()})
    assert breaches() == ["anthropic"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (POLICY + "⟦host⟧ = []", "did you mean hosts?"),
        (POLICY + 'hosts = ⟦"a.test"⟧', "list of strings"),
        (POLICY + 'hosts = ["a.test", ⟦"https://b.test"⟧]', "no scheme"),
        (POLICY + 'models = [\n  "a", # ], "b"\n  ⟦1⟧,\n]', "list of strings"),
        (POLICY + 'require = [⟦"costceilng"⟧]', "did you mean costceiling?"),
        (POLICY + "locked = [⟦'retired'⟧]", "did you mean retired-model?"),
        (POLICY + 'hosts = ["a" ⟦"⟧b"]', "not valid TOML"),
        ("[tool.llmvendor⟦⟧\nstrict = true", "not valid TOML"),
        ("[tool.llmvendor ⟦p⟧olicy]\nhosts = []", "not valid TOML"),
        ("[tool.⟦lmvender⟧.policy]\nhosts = []", "would be ignored"),
        ("[tool.llmvendor.⟦polcy⟧]\nhosts = []", "did you mean policy?"),
        ("[[tool.llmvendor.⟦policy⟧]]\nhosts = []", "must be a table"),
        ("[tool.llmvendor]\n⟦hosts⟧ = []", "move it to [tool.llmvendor.policy]"),
        ('[tool.llmvendor]\nstrict = ⟦"yes"⟧', "true or false"),
        ('[tool.llmvendor.env]\n⟦Gateway⟧ = "a"', "in no environment"),
        ("[tool.llmvendor.env.prod]\nDay = ⟦2027-01-01 10:00:00⟧ # a date", "must be a string"),
        ('[tool.llmvendor.env.prod]\n⟦model⟧ = "a"', "reserved"),
        ("[tool]\nllmvendor = ⟦1⟧", "must be a table"),
        ("[tool.⟦llmvender⟧.policy]\nhosts = []", "did you mean [tool.llmvendor]?"),
        ("[tool.⟦LLM-Vendor⟧.policy]\nhosts = []", "would be ignored"),
        ("[tool.⟦llmvendor-policy⟧]\nhosts = []", "would be ignored"),
        ("[⟦tools⟧.llmvendor.policy]\nhosts = []", "would be ignored"),
        ("[⟦llmvendor⟧.policy]\nhosts = []", "would be ignored"),
        ('[⟦"tool.llmvendor"⟧.policy]\nhosts = []', "would be ignored"),
    ],
)
def test_a_mistake_in_the_settings_is_a_diagnostic(project, settings, words):
    project({"pyproject.toml": re.sub("[⟦⟧]", "", settings), "app/a.xml": llm(), "app/pyproject.toml": POLICY})
    [found] = llmvendor.lint_file("app/a.xml")
    source = Source("", re.sub("[⟦⟧]", "", settings))
    place = (*source.position(settings.index("⟦")), *source.position(settings.index("⟧") - 1))
    assert (found.rule, found.file) == ("bad-settings", "pyproject.toml")
    assert (found.line, found.column, found.end_line, found.end_column) == place
    assert words in found.message + found.help
    with pytest.raises(llmvendor.ConfigError):
        llmvendor.compile_file("app/a.xml")


def test_another_tools_settings_are_left_alone(project):
    for settings in (
        (ROOT / "pyproject.toml").read_text(),
        "[tool.other\n",
        '[tool.uv.sources]\nllmvendor = "a"',
        "[tool.vendoring]\n[tool.llmvendor-plugin]",
    ):
        project({"pyproject.toml": settings, "a.xml": llm()})
        assert llmvendor.lint_file("a.xml") == []


def test_text_compiles_in_a_folder_that_was_removed(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text(POLICY + "hosts = []")
    (tmp_path / "a.xml").write_text(llm())
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    assert (llmvendor.compile_string(llm()).name, breaches(tmp_path / "a.xml")) == ("main", ["anthropic"])


def test_places_in_awkward_toml():
    text = (
        'a = """x\\"""\n[b]""""\n[[c]]\nd = \'\'\'\n#\'\'\'\n["" . \'e.f\']\ng = [{h = [], i."j" = -inf}, [1, "]"],]\n'
    )
    assert tomllib.loads(text)[""]["e.f"]["g"][1][1] == "]"
    places = Places(Source("", text))
    assert [places.value(("", "e.f", "g", *path)).text for path in ((0, "i", "j"), (1, 1))] == ["-inf", '"]"']


def test_the_manual_shows_a_real_finding(project, cli):
    page = (ROOT / "docs/policy.md").read_text()
    xml = '<llm name="main" apikeyref="OPENAI_API_KEY">\n  <llmvendor type="openai"/>\n</llm>'
    project({"pyproject.toml": "".join(re.findall("(?s)```toml\n(.*?)```", page)[:1]), "main.xml": xml})
    assert re.search("(?s)```text\n(.*?)```", page)[1] in cli("lint").stdout


@pytest.mark.parametrize(
    ("query", "children", "is_breach"),
    [
        ("?a=1&amp;model=other", "", True),
        ("?model=%model%", "", False),
        ("", '<set at="tools">[{"type": "advisor_20260301", "name": "advisor", "model": "other"}]</set>', True),
        ("", '<set at="metadata">{"model": "a label"}</set>', False),
    ],
)
def test_a_model_in_the_query_or_in_a_tool(project, query, children, is_breach):
    vendor = f'type="anthropic" endpoint="https://llm.example.com/v1/messages{query}"'
    project({"pyproject.toml": POLICY + 'models = ["claude-*"]', "a.xml": llm(vendor, children + CLAUDE)})
    assert len(breaches()) == is_breach


@pytest.mark.parametrize("folder", [".", "service"])
@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ('hosts = ["*.example.com"]', r"config.yaml:5: error\[policy\]"),
        ('locked = ["plain-http"]', r"config.yaml:5: error\[plain-http\]"),
        ("host = []", r"pyproject.toml:2: error\[bad-settings\]"),
    ],
)
def test_a_policy_judges_an_import_and_does_not_change_it(project, cli, folder, settings, said):
    config = "model_list:\n- model_name: a\n  litellm_params:\n    model: openai/m\n    api_base: http://gateway/v1\n"
    project({"service/config.yaml": config + "    api_key: os.environ/TEST_KEY"})
    free = cli("import", "litellm", "service/config.yaml")
    project({f"{folder}/pyproject.toml": POLICY + settings})
    held = cli("import", "litellm", "service/config.yaml")
    assert (free.exit_code, held.exit_code, held.stdout) == (0, 1, free.stdout)
    assert re.search(said, held.stderr)


def test_a_mistake_in_the_settings_is_reported_with_no_descriptor_under_them(project, cli):
    project({"a.xml": llm(), "new/pyproject.toml": POLICY + "host = []"})
    for path in (".", "new"):
        found = json.loads(cli("lint", path, "--format", "json").stdout)
        assert [(each["file"], each["rule"]) for each in found] == [("new/pyproject.toml", "bad-settings")]
    project({"pyproject.toml": '[tool.llmvendor]\nexclude = ["new"]'})
    assert cli("lint").exit_code == 0


def test_a_link_to_missing_settings_lifts_no_policy(project, cli, tmp_path):
    project({"a.xml": llm()})
    (tmp_path / "pyproject.toml").symlink_to("company/pyproject.toml")
    assert [found.rule for found in llmvendor.lint_file("a.xml")] == ["bad-settings"]
    assert cli("lint").exit_code == 1


def test_a_connection_is_still_checked_when_another_file_extends_its_vendor(project, cli, tmp_path):
    project({"a.xml": llm('extends="team/b.xml"', "", name="a"), "team/b.xml": llm(name="b")})
    cli("compile", ".", "-o", "plans")
    assert sorted(path.name for path in (tmp_path / "plans").iterdir()) == ["a.plan.json", "b.plan.json"]
    project({"team/pyproject.toml": POLICY + "hosts = []"})
    assert "b calls the host api.anthropic.com" in cli("lint", ".").stdout
