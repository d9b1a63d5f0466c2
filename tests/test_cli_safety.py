"""The command line loses no file, and changes no text, on any system."""

import json
import os
import shlex
import signal
import subprocess
import sys

import pytest
import yaml

import llmvendor
from llmvendor.lint.render import as_sarif
from llmvendor.pytest_plugin import _unique
from support import ROOT, chat, descriptor, run_cli, run_python
from test_policy import at, llm, project

__all__ = ["project"]
TERRAFORM = '{"format_version": "1.2", "planned_values": {}}'


def test_an_unused_variable_stops_compile(project, cli):
    project({"a.xml": f'<psySpec><variable name="Gateway" value="a.test"/>{at("https://%Gateway%")}</psySpec>'})
    result = cli("compile", "a.xml", "-o", "plans", "--var", "Gatewy=b.test")
    assert (result.exit_code, "did you mean Gateway?" in result.stderr, os.path.exists("plans")) == (1, True, False)
    assert [cli("lint", "--var", "Gatewy=b", *more).exit_code for more in ((), ("--strict",))] == [0, 1]


def test_another_programs_plan_is_left_alone(project, cli, tmp_path):
    project({"a.xml": llm(), "b.xml": llm(name="old"), "c.xml": llm(name="prod")})
    project({"plans/prod.plan.json": TERRAFORM})
    cli("compile", "a.xml", "b.xml", "-o", "plans")
    assert list(llmvendor.Connections("plans")) == ["main", "old"]
    project({"plans/notes.plan.json": "not JSON", "plans/folder.plan.json/a": ""})
    assert [cli("compile", "a.xml", "-o", "plans", option).exit_code for option in ("--prune", "--check")] == [0, 0]
    assert sorted(name.partition(".")[0] for name in os.listdir("plans")) == ["folder", "main", "notes", "prod"]
    assert "another program's file" in cli("compile", "c.xml", "-o", "plans").stderr
    assert (tmp_path / "plans/prod.plan.json").read_text() == TERRAFORM


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_a_signal_waits_until_all_plans_are_in_place(project, tmp_path, name):
    project({f"{each}.xml": llm(name=each) for each in "abc"})
    code = f"""
import os, signal, sys
from llmvendor.cli import main
signal.signal(signal.SIGHUP, signal.SIG_DFL), signal.signal(signal.SIGINT, signal.default_int_handler)
replace = os.replace
os.replace = lambda *paths: (replace(*paths), signal.raise_signal(signal.{name}))
sys.argv[1:] = ["compile", ".", "-o", "plans"]
main()
"""
    assert run_python(code, cwd=tmp_path).returncode == (1 if name == "SIGINT" else -signal.Signals[name])
    assert sorted(os.listdir("plans")) == ["a.plan.json", "b.plan.json", "c.plan.json"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_fix_keeps_the_owner(project, cli):
    project({"a.xml": llm(attributes='maxconcurent="2"')})
    os.chown("a.xml", 1234, 5678)
    assert cli("lint", "--fix").exit_code == 0
    assert (os.stat("a.xml").st_uid, os.stat("a.xml").st_gid) == (1234, 5678)


def test_on_windows_a_prompt_stays_text(project, tmp_path):
    project({"a.xml": llm()})
    code = """
import os, sys, types, click.core
from llmvendor.cli import main
click.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
sys.argv[1:] = ["run", "a.xml", "$TEST_KEY", "--system", "*", "--dry-run"]
main()
"""
    shown = run_python(code, cwd=tmp_path).stdout
    assert ('"$TEST_KEY"' in shown, '"*"' in shown) == (True, True)


def test_json_is_utf8_whatever_the_code_page(project, tmp_path):
    project({"é日😀.xml": "<llm/>"})
    command = sys.executable, "-m", "llmvendor", "lint", "--format", "json"
    shown = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).stdout
    assert json.loads(shown.decode())[0]["file"] == "é日😀.xml"


@pytest.mark.parametrize(
    ("file", "uri"),
    [
        (r"C:\my work\a.xml", "file:///C:/my%20work/a.xml"),
        (r"\\server\share\a.xml", "file://server/share/a.xml"),
        ("/work/a.xml", "file:///work/a.xml"),
    ],
)
def test_sarif_has_right_paths_help_and_braces(file, uri):
    found = llmvendor.Diagnostic(file, 1, 1, 1, 2, "json-syntax", "error", "no {0}", "write {}")
    [run] = json.loads(as_sarif([found]))["runs"]
    assert run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == uri
    assert run["results"][0]["message"]["text"] == "no {{0}}\nhelp: write {{}}"
    assert "Good:" in run["tool"]["driver"]["rules"][0]["help"]["text"]


def test_no_two_tests_share_a_cassette():
    tests = ["test[2+2]", "test[2*2]", "test[2_2]", "test_2_2_", "test[A]", "test[a]", "A::test", "A_test", "test_2[2]"]
    tests += [f"test[{'é' * 300}{end}]" for end in "ab"]
    names = {_unique(test).lower() for test in tests}
    assert (len(names), max(len(name.encode()) for name in names) < 200) == (len(tests), True)
    assert [_unique(test) for test in ("test_a", "test_a[b-1]")] == ["test_a", "test_a_b-1_"]


def test_cassettes_are_recorded_apart_and_found_under_the_readable_name(project, server, tmp_path):
    test = """
import pytest
@pytest.mark.parametrize("sum", ["2+2", "2*2"])
def test(llm_cassette, sum):
    assert llm_cassette.connect("a.xml").interact(sum) == "4"
"""
    project({"a.xml": descriptor(server.answer(chat("4")).url), "test_sums.py": test})
    command = sys.executable, "-m", "pytest", "-p", "llmvendor.pytest_plugin"
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    assert subprocess.run([*command, "--llm-record"], env=environment).returncode == 0
    first, _ = (tmp_path / "cassettes/test_sums").iterdir()
    first.rename(first.with_name("test_2_2_.json"))
    assert subprocess.run(command, env=environment).returncode == 0


def test_the_pre_commit_hook_takes_options_alone(project, tmp_path):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    project({"llm/a.xml": llm(attributes='costperiod="day"')})
    result = run_cli(*shlex.split(hook["entry"])[1:], "--strict", cwd=tmp_path)
    assert (result.returncode, "contradictory-limits" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    "content", [b'{"type": "version"}\n{"type": "change"}\n', b"PK\x03\x04\xff", '{"a": 1}'.encode("utf-16")]
)
def test_another_programs_log_or_archive_is_left_alone(project, cli, tmp_path, content):
    project({"a.xml": llm(), "b.xml": llm(name="prod"), "plans/prod.plan.json": content})
    assert [cli("compile", name, "-o", "plans", "--prune").exit_code for name in ("a.xml", "b.xml")] == [0, 1]
    assert (tmp_path / "plans/prod.plan.json").read_bytes() == content
    assert list(llmvendor.Connections("plans")) == ["main"]


def test_an_orphan_that_was_cut_short_is_still_ours(project, cli):
    project({"a.xml": llm()})
    cli("compile", "a.xml", "-o", "plans")
    project({"plans/old.plan.json": llmvendor.dump_plan(llmvendor.compile_file("a.xml"))[:2000]})
    assert "orphaned: plans/old.plan.json" in cli("compile", "a.xml", "-o", "plans", "--check").stdout


@pytest.mark.parametrize("command", ["show plans", "run plans hi --dry-run", "budget plans", "diff plans plans"])
def test_a_variable_is_not_passed_over_for_a_plan(project, cli, command):
    project({"a.xml": llm()})
    cli("compile", "a.xml", "-o", "plans")
    result = cli(*command.split(), "--var", "Gateway=other.test")
    assert (result.exit_code > 0, "--var" in result.stderr) == (True, True)


def test_a_dry_run_with_no_model_names_the_option(project, cli):
    project({"a.xml": llm(children="")})
    result = cli("run", "a.xml", "hi", "--dry-run")
    assert (result.exit_code, "give --model" in result.stderr) == (2, True)
    assert cli("run", "a.xml", "hi", "--dry-run", "--model", "m").exit_code == 0


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no device is always full here")
def test_a_full_disk_is_named_without_a_traceback():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "llmvendor", "init", "anthropic"]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode and "No space left" in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize("end", ["", "\n"])
def test_the_diff_of_a_fix_says_when_a_file_has_no_last_line_break(cli, tmp_path, end):
    (tmp_path / "a.xml").write_text(f'<llm name="a" apikeyref="K" Retries="2"><llmvendor type="openai"/></llm>{end}')
    assert cli("lint", "--diff", "a.xml").stdout.count("</llm>\n\\ No newline at end of file\n") == (0 if end else 2)
