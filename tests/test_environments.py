"""Environments, and what is compared across files."""

import asyncio
import json
import os
import signal
import sys
from contextlib import nullcontext

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

import llmvendor
from llmvendor.cli.parallel import on_all_cores
from llmvendor.pipeline import analysis
from llmvendor.testing import Cassette, FakeLLM
from support import chat, descriptor, run_cli
from test_policy import at, llm, project

__all__ = ["project"]
SETTINGS = """
[tool.llmvendor.env]
dev = { Gateway = "dev.example.com", Budget = 5 }
staging = { Gateway = "other.test", Budget = 5 }
prod = { Gateway = "other.test", Budget = 200 }
"""
HOSTS = '[tool.llmvendor.policy]\nhosts = ["*.example.com", "api.anthropic.com"]\n'
GATEWAY = at("https://%Gateway%")


def lint(cli, *arguments):
    return json.loads(cli("lint", "--format", "json", *arguments).stdout)


def test_lint_reports_a_finding_once_with_its_environments(project, cli):
    project({"pyproject.toml": SETTINGS + HOSTS, "a.xml": GATEWAY.replace('"main"', '"main" costperiod="day"')})
    expected = [("contradictory-limits", ("dev", "staging", "prod")), ("policy", ("staging", "prod"))]
    assert [(each.rule, each.environments) for each in llmvendor.lint_file("a.xml")] == expected
    assert [(each["rule"], tuple(each["environments"])) for each in lint(cli)] == expected
    for form in ("text", "json", "sarif", "github"):
        assert cli("lint", "--format", form).stdout.count("does not allow (in staging, prod)") == 1
    assert [cli("lint", "--env", env).exit_code for env in ("dev", "prod", "prd")] == [0, 1, 2]


def test_an_environment_is_taken_wherever_variables_are(project, cli, server):
    project({"pyproject.toml": f'[tool.llmvendor.env.prod]\nUrl = "{server.answer(chat("Hi")).url}"\nName = "p"'})
    project(
        {
            "a.xml": (
                xml := descriptor(
                    "%Url%",
                    name="%Name%",
                    attributes='costceiling="1"',
                    model='name="m" inputprice="1" outputprice="1"',
                )
            )
        }
    )
    assert llmvendor.compile_file("a.xml", env="prod") == llmvendor.compile_string(xml, env="prod")
    assert llmvendor.lint_string(xml, env="prod") == []
    assert llmvendor.connect("a.xml", env="prod").interact("Hello") == "Hi"
    assert list(llmvendor.Connections("a.xml", env="prod", variables={"Name": "first"})) == ["first"]
    assert FakeLLM(like="a.xml", env="prod").plan.name == "p"
    with Cassette("tape.json", record=True) as cassette:
        assert cassette.connect("a.xml", env="prod").interact("Hello") == "Hi"
    for command in (
        "show a.xml",
        "budget a.xml",
        "run a.xml hi --no-stream",
        "compile a.xml -o plans",
        "diff plans a.xml",
    ):
        assert cli(*command.split(), "--env", "prod").exit_code == 0
        assert "did you mean prod?" in cli(*command.split(), "--env", "prd").stderr
        assert "no descriptor uses --var Ur1" in cli(*command.split(), "--env", "prod", "--var", "Ur1=a").stderr
    assert "choose an environment with --env: prod" in cli("compile", "a.xml", "-o", "plans").stderr
    with pytest.raises(llmvendor.ConfigError, match="keeps the environment"):
        llmvendor.connect("plans", env="prod")


def test_a_service_inherits_environments_and_changes_them(project):
    own = '[tool.llmvendor]\nvariables = { Budget = 1, Shared = true }\nenv.prod.Gateway = "own.test"'
    project({"pyproject.toml": SETTINGS, "app/pyproject.toml": own})
    project({"app/a.xml": GATEWAY.replace('"main"', '"main" costceiling="%Budget%" global="%Shared%"')})
    plan = llmvendor.compile_file("app/a.xml", env="prod")
    assert (plan.http.url, plan.limits.cost_ceiling, plan.limits.shared) == ("https://own.test/v1/messages", 200, True)


@pytest.mark.parametrize(
    ("name", "is_slip"), [("Gatewy", True), ("gateway", True), ("Gateway2", False), ("Other", False)]
)
def test_a_misspelt_variable_of_an_environment(project, name, is_slip):
    project({"pyproject.toml": f'[tool.llmvendor.env]\ndev = {{}}\nprod.{name} = "b.test"\ntest = {{}}'})
    project({"a.xml": f'<psySpec><variable name="Gateway" value="a.test"/>{GATEWAY}</psySpec>'})
    found = [(each.rule, each.line, each.environments) for each in llmvendor.lint_file("a.xml")]
    assert found == ([("misspelt-variable", 3, ("prod",))] if is_slip else [])


@pytest.mark.parametrize(("name", "is_slip"), [("Gatewy", True), ("GATEWAY", True), ("Other", False)])
def test_a_misspelt_variable_of_the_settings_or_of_a_program(project, name, is_slip):
    project({"a.xml": (xml := f'<psySpec><variable name="Gateway" value="a.test"/>{GATEWAY}</psySpec>')})
    for read, source in (
        (llmvendor.compile_file, "a.xml"),
        (llmvendor.compile_string, xml),
        (llmvendor.connect, "a.xml"),
    ):
        with pytest.raises(llmvendor.ConfigError, match="did you mean Gateway") if is_slip else nullcontext():
            read(source, variables={name: "b.test"})
        read(source, variables={name: "b.test", "Gateway": "c.test"})
    project({"pyproject.toml": f'[tool.llmvendor]\nvariables.{name} = "b.test"'})
    found = [(each.rule, each.line) for each in llmvendor.lint_file("a.xml")]
    assert found == ([("misspelt-variable", 2)] if is_slip else [])


def test_a_small_number_in_the_settings_is_written_in_full(project):
    project(
        {
            "pyproject.toml": "[tool.llmvendor.env.dev]\nBudget = 0.00005",
            "a.xml": llm(attributes='costceiling="%Budget%"'),
        }
    )
    assert llmvendor.compile_file("a.xml", env="dev").limits.cost_ceiling == 0.00005


def test_a_second_environment_is_not_passed_over(project, cli):
    project({"pyproject.toml": SETTINGS + HOSTS, "a.xml": GATEWAY})
    for command in (["lint"], ["compile", ".", "-o", "plans"]):
        result = cli(*command, "--env", "prod", "--env", "dev")
        assert (result.exit_code, "takes one environment" in result.stderr) == (2, True)


def test_probe_calls_the_environments_host(project, cli, server):
    server.answer(chat("Hi"))
    project({"pyproject.toml": f'[tool.llmvendor.env.prod]\nUrl = "{server.url}"', "a.xml": descriptor("%Url%")})
    assert ("did you mean prod?" in cli("probe", "a.xml", "--env", "prd").stderr, server.requests) == (True, [])
    cli("probe", "a.xml", "--env", "prod")
    assert len(server.requests) >= 4


def test_diff_compares_two_environments(project, cli):
    project({"pyproject.toml": SETTINGS, "llm/a.xml": llm(attributes='costceiling="%Budget%"')})
    assert cli("diff", "llm", "--env", "dev", "--env", "prod").stdout == "risky main: costceiling is raised: 5 -> 200\n"
    assert cli("diff", "llm/a.xml", "llm/a.xml", "--env", "dev", "--env", "staging").exit_code == 0
    assert cli("diff", "llm", "--env", "dev").exit_code == 2


def test_a_file_is_analysed_again_only_for_other_values(project, monkeypatch):
    runs, check = [], analysis.check_document
    monkeypatch.setattr(analysis, "check_document", lambda *arguments: runs.append(1) or check(*arguments))
    project({"pyproject.toml": SETTINGS + HOSTS, "a.xml": llm(), "b.xml": GATEWAY})
    assert (llmvendor.lint_file("a.xml"), len(runs)) == ([], 1)
    assert (len(llmvendor.lint_file("b.xml")), len(runs)) == (1, 3)


def test_each_environment_may_include_its_own_file(project, cli, tmp_path):
    project({"pyproject.toml": '[tool.llmvendor.env]\ndev.Stage = "dev"\nprod.Stage = "prod"'})
    project({"a.xml": '<psySpec><include file="%Stage%.inc"/></psySpec>', "dev.inc": llm()})
    project({"prod.inc": llm(attributes='maxconcurrent="2"')})
    assert lint(cli) == lint(cli, "--env", "dev") == []
    assert cli("compile", ".", "-o", "plans", "--env", "prod").exit_code == 0
    assert llmvendor.load_plan("plans/main.plan.json").limits.concurrent == 2


def test_a_fix_must_suit_every_environment(project, cli, tmp_path):
    project({"pyproject.toml": '[tool.llmvendor.env]\ndev.Vendor = "groq"\nprod.Vendor = "anthropic"'})
    xml = llm('extends="%Vendor%" type="openai"', "", 'maxconcurent="2"')
    project({"a.xml": xml})
    cli("lint", "--fix")
    assert (tmp_path / "a.xml").read_text() == xml.replace("concurent", "concurrent")
    cli("lint", "--fix", "--env", "prod")
    assert 'type="anthropic"' in (tmp_path / "a.xml").read_text()


def test_one_name_in_two_files(project, cli):
    project({"a.xml": llm(), "b.xml": llm(name="Main"), "c.xml": "<!-- llmvendor: ignore duplicate-name -->\n" + llm()})
    assert [(each["file"], each["severity"], each["message"]) for each in lint(cli)] == [
        ("b.xml", "warning", "there is already a connection named main, at a.xml:1")
    ]


def test_a_pipe_that_clashes_is_read_once(project, cli):
    project({"a.xml": llm()})
    reader, writer = os.pipe()
    os.write(writer, llm().encode()), os.close(writer)
    assert [each["rule"] for each in lint(cli, "a.xml", f"/dev/fd/{reader}")] == ["duplicate-name"]
    os.close(reader)


def test_two_documents_may_include_one_connection_alike(project, cli):
    top = '<psySpec><variable name="N" value="{}"/><include file="shared.inc"/></psySpec>'
    project({"a.xml": top.format(1), "b.xml": top.format(1), "shared.inc": llm(attributes='maxconcurrent="%N%"')})
    assert lint(cli) == []
    project({"b.xml": top.format(2)})
    assert [each["message"] for each in lint(cli)] == ["a.xml and b.xml both include main, with different variables"]


@pytest.mark.parametrize(
    ("other", "environments"),
    [
        ('costceiling="%Budget%" costperiod="total"', None),
        ('costceiling="5.0"', ["prod"]),
        ('costceiling="%Budget%" costperiod="day"', ["dev", "staging", "prod"]),
    ],
)
def test_connections_that_share_a_budget_must_agree(project, cli, other, environments):
    first, second = llm(attributes='budget="b" costceiling="%Budget%"'), llm(attributes=f'budget="b" {other}', name="x")
    project({"pyproject.toml": SETTINGS, "two/a.xml": first, "two/b.xml": second})
    project({"one/a.xml": f"<psySpec>{first}{second}</psySpec>"})
    for folder in ("one", "two"):
        found = [(each["rule"], each["environments"]) for each in lint(cli, folder)]
        assert found == ([("budget-mismatch", environments)] if environments else [])
        assert cli("compile", folder, "-o", "plans", "--env", "prod").exit_code == (1 if environments else 0)
    assert os.path.exists("plans") == (not environments)


def test_many_files_give_the_same_findings_on_several_cores(project, tmp_path):
    project({"pyproject.toml": SETTINGS + HOSTS, "999.xml": GATEWAY, "998.xml": llm(name="c0")})
    project({f"{number:03}.xml": llm(name=f"c{number}") for number in range(500)})
    found = json.loads(run_cli("lint", "--format", "json", cwd=tmp_path).stdout)
    assert [(each["file"], each["rule"]) for each in found] == [("998.xml", "duplicate-name"), ("999.xml", "policy")]
    assert "did you mean prod?" in run_cli("lint", "--env", "prd", cwd=tmp_path).stderr


def test_plans_that_several_cores_compile_are_those_that_one_would(project, tmp_path):
    project({f"{number:03}.xml": llm(name=f"c{number}") for number in range(500)})
    assert run_cli("compile", ".", "-o", "plans", cwd=tmp_path).stdout == "500 plans in plans, 500 written\n"
    for number in (0, 50, 499):
        plan = llmvendor.compile_file(tmp_path / f"{number:03}.xml")
        assert (tmp_path / f"plans/c{number}.plan.json").read_bytes() == llmvendor.dump_plan(plan)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers")
def test_the_share_of_a_worker_that_is_killed_is_still_done(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})
    monkeypatch.setitem(sys.modules, "multiprocessing.synchronize", None)  # As on a machine with no semaphores.
    parent = os.getpid()

    def work(number):
        if number == 120 and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return number, os.getpid()

    numbers, workers = zip(*on_all_cores(work, range(500)), strict=True)
    assert (numbers, len(set(workers)), workers[120]) == (tuple(range(500)), 3, parent)


@pytest.mark.parametrize(("options", "ending"), [([], "(in staging, prod)"), (["--env", "prod"], "(in prod)")])
def test_the_editor_checks_the_environments_and_the_settings(project, tmp_path, options, ending):
    project({"pyproject.toml": SETTINGS + HOSTS})
    item = types.TextDocumentItem((tmp_path / "a.xml").as_uri(), "xml", 1, GATEWAY)

    async def session():
        client, published = LanguageClient("test", "1"), asyncio.Queue()
        client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
        await client.start_io(sys.executable, "-m", "llmvendor", "lsp", *options)
        await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        shown = [await published.get()]
        project({"pyproject.toml": HOSTS.replace("hosts", "host")})
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        shown.append(await published.get())
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()
        return shown

    breach, mistake = asyncio.run(asyncio.wait_for(session(), 60))
    assert [ending in found.message for found in breach.diagnostics] == [True]
    assert (mistake.uri, mistake.diagnostics[0].code) == ((tmp_path / "pyproject.toml").as_uri(), "bad-settings")


@pytest.mark.parametrize(
    ("document", "rules"),
    [
        (GATEWAY, ["unknown-placeholder"]),
        (
            f'<psySpec><variable name="Gateway" value="a.test"/>{at("https://%Gateway%/%Other%")}</psySpec>',
            ["misspelt-variable", "unknown-placeholder"],
        ),
    ],
)
def test_a_misspelt_variable_is_reported_unless_the_one_meant_has_no_default(project, document, rules):
    project({"pyproject.toml": '[tool.llmvendor]\nvariables.Gatewy = "b.test"', "a.xml": document})
    assert sorted(each.rule for each in llmvendor.lint_file("a.xml")) == rules
