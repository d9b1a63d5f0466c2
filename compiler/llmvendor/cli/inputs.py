"""Finds and checks the descriptors that paths on the command line name."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto

import click
from msgspec import Struct
from msgspec.structs import replace

from llmvendor.cli.parallel import on_all_cores
from llmvendor.diagnostics.diagnostic import Diagnostic
from llmvendor.diagnostics.source import MAX_FILE_BYTES, Source
from llmvendor.errors import ConfigError
from llmvendor.lint.across import Claim, Clashes, Declared, clashes_of
from llmvendor.lint.project_rules import BAD_SETTINGS, POLICY
from llmvendor.lint.settings import SETTINGS_NAME, SettingsFinder
from llmvendor.pipeline.analysis import Analyser, ClashesByEnvironment, may_have_descriptor, read_source
from llmvendor.plan.files import dump_plan
from llmvendor.plan.types import Plan

_PASSED_OVER = ("node_modules", "site-packages", "__pycache__")
_PROGRESS_FROM = 500


class NothingToRead(click.ClickException):
    exit_code = 2


class Task(Enum):
    LINT = auto()
    FIX = auto()
    COMPILE = auto()
    COMPARE = auto()

    @property
    def builds(self) -> bool:
        return self in (Task.COMPILE, Task.COMPARE)


class _Input(Struct, frozen=True):
    path: str
    required: bool
    """It was named, so having no descriptor is a mistake."""
    for_policy_only: bool = False
    clashes: ClashesByEnvironment = {}
    source: Source | None = None
    """If it has been read. A pipe cannot be read twice."""


class Checked(Struct):
    """What is kept of one file's analysis."""

    source: Source
    diagnostics: list[Diagnostic]
    strict: bool = False
    included: set[str] = set()
    asked: set[str] = set()
    declared: dict[str | None, list[Declared]] = {}
    changes: list[tuple[Source, str]] = []
    plans: dict[str, Plan] = {}
    """To compare."""
    plan_files: dict[str, bytes] = {}
    """To write."""

    @property
    def has_errors(self) -> bool:
        return any(found.severity == "error" for found in self.diagnostics)

    def fails(self, strict: bool) -> bool:
        return bool(self.diagnostics) if strict or self.strict else self.has_errors


class Inputs:
    def __init__(self, variables: Mapping[str, str], root: str | None, env: str | None, task: Task) -> None:
        self._variables, self._root, self._env, self._task = variables, root, env, task
        self._analyser = Analyser(variables, root, env)
        self.asked: set[str] = set()

    def check(self, paths: Sequence[str], skip_unrelated: bool = False) -> list[Checked]:
        """A file that another includes counts only there, where its variables are set."""
        if "-" in paths:
            self._analyser = Analyser(self._variables, self._root, self._env, SettingsFinder().for_folder("."))
        try:
            inputs = {each.path: each for each in self._find(paths, not skip_unrelated)}
            if "-" in inputs:
                stdin = Source("<stdin>", sys.stdin.buffer.read(MAX_FILE_BYTES + 1))
                inputs["-"] = replace(inputs["-"], source=stdin)
            results = self._check_each(list(inputs.values()))
            self.asked = {name for result in results.values() for name in result.asked}
            if included := {path for result in results.values() for path in result.included}:
                on_top = {path: result for path, result in results.items() if os.path.realpath(path) not in included}
                results = on_top or results
            # Only now is it known which files clash. They are checked again, so that comments and settings apply.
            clashing = [
                replace(inputs[path], clashes=clashes, source=results[path].source)
                for path, clashes in _clashes(results).items()
            ]
            results |= self._check_each(clashing)
        except ConfigError as error:
            raise NothingToRead(str(error)) from None
        if not results and not skip_unrelated:
            raise NothingToRead(f"no descriptor was found in {', '.join(paths)}")
        return list(results.values())

    def unused_variables(self) -> list[str]:
        if self.asked.issuperset(self._variables):
            return []
        from llmvendor.pipeline.loading import unused_variables

        return unused_variables(self._variables, self.asked)

    def _check_each(self, inputs: list[_Input]) -> dict[str, Checked]:
        # Unlike its file's bytes, a plan takes as long to pass between processes as to build.
        results = map(self._check, inputs) if self._task is Task.COMPARE else on_all_cores(self._check, inputs)
        if len(inputs) >= _PROGRESS_FROM and sys.stderr.isatty():
            results = _with_progress(results, len(inputs))
        return {each.path: result for each, result in zip(inputs, results, strict=True) if result}

    def _check(self, file: _Input) -> Checked | None:
        source = file.source or read_source(file.path)
        if not file.required and not may_have_descriptor(source):
            return None
        analyse = self._analyser.to_compile if self._task.builds else self._analyser.to_lint
        analysis = analyse(source, file.required, clashes=file.clashes)
        if not analysis.has_descriptor:
            return None
        if file.for_policy_only:
            locked = [rule for each in analysis.project.policies for rule in each.settings.policy.locked]
            binding = [
                found for found in analysis.diagnostics if found.rule in (POLICY.name, BAD_SETTINGS.name, *locked)
            ]
            return Checked(source, binding, included=analysis.included) if binding else None
        changes: dict[str, tuple[Source, str]] = {}
        if self._task is Task.FIX:
            from llmvendor.pipeline.fix import fix_all

            analysis, changes = fix_all(analysis, lambda fixed, edited: analyse(fixed, True, edited, file.clashes))
        plans = analysis.plans() if self._task.builds and not analysis.errors else {}
        return Checked(
            source,
            analysis.diagnostics,
            analysis.project.settings.strict,
            analysis.included | self._analyser.included_elsewhere(analysis),
            analysis.asked,
            analysis.declared,
            list(changes.values()),
            plans if self._task is Task.COMPARE else {},
            {name: dump_plan(plan) for name, plan in plans.items() if self._task is Task.COMPILE},
        )

    def _find(self, paths: Sequence[str], named_are_required: bool) -> list[_Input]:
        found: dict[str, _Input] = {}
        for path in paths:
            for file in self._walk(path) if os.path.isdir(path) else [_Input(path, named_are_required)]:
                first = found.setdefault(os.path.abspath(file.path), file)
                if first.for_policy_only:
                    found[os.path.abspath(file.path)] = file
        return list(found.values())

    def _walk(self, top: str) -> Iterator[_Input]:
        for folder, folders, names in os.walk(top):
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _PASSED_OVER)
            if SETTINGS_NAME in names and not self._task.builds:
                yield from self._faulty_settings(folder)
            for name in sorted(name for name in names if name.lower().endswith((".xml", ".inc"))):
                project = self._analyser.finder.for_folder(folder)
                path = os.path.join(folder, name).removeprefix(os.path.join(".", ""))
                if not os.path.isfile(path):
                    continue
                if not (project.nearest and project.nearest.excludes(path)):
                    yield _Input(path, required=False)
                elif not self._task.builds and project.keeps_in_policy(path):
                    yield _Input(path, required=False, for_policy_only=True)

    def _faulty_settings(self, folder: str) -> Iterator[_Input]:
        """Their mistakes are reported even if no descriptor is under them yet."""
        project = self._analyser.finder.for_folder(folder)
        own = project.files[0].source if project.mistakes and project.files else None
        if own and own.path and not any(file.excludes(os.path.join(folder, SETTINGS_NAME)) for file in project.files):
            yield _Input(own.path, required=True, source=own)


def _with_progress(results: Iterator[Checked | None], count: int) -> Iterator[Checked | None]:
    with click.progressbar(results, count, file=sys.stderr, update_min_steps=50) as bar:
        yield from bar


def _clashes(results: Mapping[str, Checked]) -> dict[str, ClashesByEnvironment]:
    """By path. A file whose project has no environments is in each of the others'."""
    names: dict[str | None, None] = dict.fromkeys(
        env for result in results.values() for env in result.declared if env is not None
    )
    clashes: dict[str, dict[str | None, Clashes]] = {}
    for env in names or [None]:
        earlier: dict[Claim, Declared] = {}
        for path, result in results.items():
            own = env if env in result.declared else None
            if found := clashes_of(result.declared.get(own, ()), earlier):
                by_environment = clashes.setdefault(path, {})
                by_environment[own] = {**found, **by_environment.get(own, {})}
    return dict(clashes)
