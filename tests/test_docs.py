"""The generated files are current, and every example in the docs runs."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys

import pytest

import llmvendor
from support import ROOT, chat, chat_call, chat_stream, descriptor, run_python

reference = runpy.run_path(str(ROOT / "scripts/reference.py"))
PAGES = {path.name: path for path in sorted((*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")))}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGES[page].read_text())


def pages_with(language):
    return [page for page in PAGES if blocks(page, language)]


@pytest.mark.parametrize("page", reference["PAGES"])
def test_a_generated_page(page, golden):
    written, mark, _ = PAGES[page].read_text().partition(reference["MARK"])
    golden(PAGES[page], f"{written}{mark}\n{reference['PAGES'][page]()}")


def test_the_plan_schema(golden):
    golden(ROOT / "schemas/plan.schema.json", reference["plan_schema"]())


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page].read_text()):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        assert not anchor or re.search(rf"(?im)^#+ {anchor.replace('-', '.')}$", path.read_text()), anchor


@pytest.mark.parametrize("page", pages_with("xml"))
def test_descriptors_are_clean(page):
    assert [str(found) for xml in blocks(page, "xml") for found in llmvendor.lint_string(xml)] == []


def test_the_walkthrough_quotes_its_example():
    parts = blocks("writing-a-vendor.md", "xml part of examples/acme_vendor.xml")
    assert [part in (ROOT / "examples/acme_vendor.xml").read_text() for part in parts] == [True] * 4
    assert blocks("writing-a-vendor.md", "text") == [(ROOT / "golden/custom/stream.ndjson").read_text()]


def test_the_settings_example(tmp_path):
    (tmp_path / "pyproject.toml").write_text(blocks("rules.md", "toml")[0])
    (tmp_path / "a.xml").write_text(descriptor(name="%Stage%"))
    assert llmvendor.compile_file(tmp_path / "a.xml").name == "dev"


def like_a_model(request):
    body = request.json
    if body.get("tools") and body["messages"][-1]["role"] == "user":
        return chat(None, tool_calls=[chat_call()])
    return chat_stream("Hello", ".") if body.get("stream") else chat('{"city": "Oslo"}')


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_runs_and_is_typed(page, server, tmp_path):
    (tmp_path / "main.xml").write_text(descriptor(server.answer(like_a_model).url, name="main"))
    (tmp_path / "example.py").write_text(code := "\n".join(blocks(page, "python")))
    result = run_python(code, cwd=tmp_path)
    assert (result.returncode, result.stderr, bool(server.requests)) == (0, "", True)
    typed = subprocess.run(
        [sys.executable, "-m", "mypy", tmp_path / "example.py", "--cache-dir", tmp_path],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert typed.returncode == 0, typed.stdout


@pytest.mark.parametrize("page", ["README.md", "pipelines.md"])
def test_commands_run_and_print_what_is_shown(page, cli, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "golden/bad-field/descriptor.xml", tmp_path / "main.xml")
    for line in "".join(blocks(page, "sh")).splitlines():
        if "llmvendor " in line:  # A call to a vendor is only prepared.
            arguments = shlex.split(line.partition("llmvendor ")[2], comments=True)
            assert cli(*arguments, *["--dry-run"] * (arguments[0] == "run")).exit_code == 0
    [(command, _, shown)] = [block.partition("\n") for block in blocks(page, "console")]
    assert cli(*shlex.split(command)[2:]).stdout.strip() == shown.strip()
