"""The pipeline from a descriptor to diagnostics and plans. Linting is the same pipeline, stopped before the plan."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from llmvendor.descriptor.document import Document
from llmvendor.descriptor.shared_files import SharedFiles
from llmvendor.descriptor.structure import MISSING_PART
from llmvendor.descriptor.xml import TOO_LARGE
from llmvendor.diagnostics.diagnostic import Diagnostic
from llmvendor.diagnostics.findings import Findings, TooManyFindings
from llmvendor.diagnostics.masking import printable
from llmvendor.diagnostics.source import MAX_FILE_BYTES, Source, Span
from llmvendor.errors import ConfigError
from llmvendor.lint import across, environments
from llmvendor.lint.across import Clashes
from llmvendor.lint.environments import Variables, in_environments, once_each
from llmvendor.lint.settings import Project, SettingsFile, SettingsFinder
from llmvendor.lint.suppress import remaining, suppressions
from llmvendor.pipeline.result import Analysis
from llmvendor.pipeline.stages import check_document, check_policies
from llmvendor.plan.choosing import StrPath
from llmvendor.plan.types import Plan
from llmvendor.support.files import read_up_to

_RELEVANT = re.compile(r"(?i)<(?:\w+:)?llm(?:vendor)?[\s/>]")

Edited = Mapping[str, Source]
"""Stands in for included files, by path, that have changes which are not yet saved."""
ClashesByEnvironment = Mapping[str | None, Clashes]
_NONE: Mapping[Any, Any] = {}


def read_source(path: StrPath) -> Source:
    label = os.fspath(path)
    try:
        return Source(label, read_up_to(label, MAX_FILE_BYTES), label)
    except (OSError, ValueError) as error:
        raise ConfigError(f"cannot read {label}: {getattr(error, 'strerror', error)}") from None


def may_have_descriptor(source: Source) -> bool:
    return bool(_RELEVANT.search(source.text) or ("<include" in source.text and "<psyspec" in source.text.lower()))


class Analyser:
    """For one run. Text that came from no file belongs to the `home` project, if one is given."""

    def __init__(
        self,
        variables: Mapping[str, str] | None = None,
        root: StrPath | None = None,
        env: str | None = None,
        home: Project | None = None,
    ) -> None:
        self.variables = {name: str(value) for name, value in (variables or {}).items()}
        self._root, self._env, self._home = None if root is None else os.fspath(root), env, home
        self.finder, self._shared = SettingsFinder(), SharedFiles(self._root)

    def to_compile(
        self, source: Source, required: bool = True, edited: Edited = _NONE, clashes: ClashesByEnvironment = _NONE
    ) -> Analysis:
        """In the chosen environment, or in none. Unless a descriptor is `required`, having none is no mistake."""
        return self._in_each(source, self._project_of(source), [self._env], required, edited, clashes)

    def to_run(self, source: Source) -> Analysis:
        """For a program, which may hold variables for other descriptors. Only a slip for one of ours is refused."""
        analysis = self.to_compile(source)
        for name, meant in () if analysis.errors else environments.slips(self.variables, analysis.asked):
            raise ConfigError(printable(f"{source.label} does not use the variable {name}; did you mean {meant}?"))
        return analysis

    def to_lint(
        self, source: Source, required: bool = True, edited: Edited = _NONE, clashes: ClashesByEnvironment = _NONE
    ) -> Analysis:
        """In the chosen environment, or in all of them."""
        project = self._project_of(source)
        names = list(project.environments) if self._env is None and project.environments else [self._env]
        return self._in_each(source, project, names, required, edited, clashes)

    def included_elsewhere(self, analysis: Analysis) -> set[str]:
        """What the file includes in the environments that were not analysed, as with <include file="%Stage%.inc"/>."""
        included: set[str] = set()
        for env in analysis.project.environments if analysis.included else ():
            if env not in analysis.declared and not analysis.asked.isdisjoint(analysis.project.environments[env]):
                variables = analysis.project.variables(env, analysis.source.label) | self.variables
                document = Document(analysis.source, variables, self._shared, Findings(), {})
                with suppress(TooManyFindings):
                    document.read()
                included |= document.included
        return included

    def _project_of(self, source: Source) -> Project:
        if source.path:
            return self.finder.for_file(source.path)
        if self._home:
            return self._home
        try:
            project = self.finder.for_folder(self._root or os.getcwd())
        except FileNotFoundError:  # The current folder was removed.
            return Project()
        # A program's current folder can hold its text to a policy, but gives it no variables unasked.
        return project if self._root or self._env is not None else Project(policy_only=project.every_file)

    def _in_each(
        self,
        source: Source,
        project: Project,
        names: Sequence[str | None],
        required: bool,
        edited: Edited,
        clashes: ClashesByEnvironment,
    ) -> Analysis:
        if project.mistakes:
            sources = [file.source for file in project.every_file]
            return Analysis(source, project.mistakes, {}, project, sources=sources, asked=set(self.variables))
        analyses: dict[str | None, Analysis] = {}
        reusable: list[tuple[Variables, Clashes, Analysis]] = []
        for env in names:
            given, own_clashes = project.variables(env, source.label) | self.variables, clashes.get(env, {})
            alike = (done for used, met, done in reusable if used.answers_like(given) and met == own_clashes)
            analysis = next(alike, None)
            if not analysis or environments.misspellings(project, env, analysis.asked):
                variables = Variables(given)
                analysis = self._in_one(source, project, env, variables, required, edited, own_clashes)
                if not environments.misspellings(project, env, analysis.asked):
                    reusable.append((variables, own_clashes, analysis))
            analyses[env] = analysis
        return analyses[None] if None in analyses else _combined(analyses)

    def _in_one(
        self,
        source: Source,
        project: Project,
        env: str | None,
        variables: Variables,
        required: bool,
        edited: Edited,
        clashes: Clashes,
    ) -> Analysis:
        def project_of(file: Source) -> Project:
            return self.finder.for_file(file.path) if file.path and file in document.elements else project

        def policies(file: Source) -> Sequence[SettingsFile]:
            return (
                project.policies if file is source else [*dict.fromkeys(project_of(file).policies + project.policies)]
            )

        findings = Findings()
        document = Document(source, variables, self._shared, findings, edited)
        analysis = Analysis(source, [], {}, project, included=document.included, asked=variables.asked)
        try:
            analysis.has_descriptor = check_document(document, findings, analysis.connections)
            if not analysis.has_descriptor and required and not findings.found:
                help = 'a descriptor is <llm name="…"> with an <llmvendor> inside; `llmvendor init` prints one'
                findings.add(MISSING_PART, Span(source, 0, 0), "the file has no <llm> element", help)
            check_policies(analysis.connections.values(), policies, findings)
            analysis.declared[None] = across.check(analysis.connections.values(), source.label, clashes, findings)
            environments.check_variables(project, env, variables.asked, document.unfilled, findings)
            covered = suppressions(findings, document.elements)
        except TooManyFindings:
            last = findings.found[-1].span if findings.found else Span(source, 0, 0)
            findings.add(TOO_LARGE, last, "stopped at the limit on findings", "mend these, and lint again")
            covered = suppressions(findings, document.elements)
        found = remaining(findings.found, covered, project.settings, policies)
        if env is None and project.environments:
            found = [environments.with_advice(finding, project) for finding in found]
        projects = [project, *(project_of(file) for file in document.elements if file is not source)]
        files = dict.fromkeys(file for each in projects for file in each.every_file)
        analysis.diagnostics = [*(mistake for file in files for mistake in file.mistakes), *findings.diagnostics(found)]
        analysis.sources = [*document.elements, *(file.source for file in files)]
        analysis.has_descriptor |= bool(found)
        return analysis


def _combined(analyses: Mapping[str | None, Analysis]) -> Analysis:
    """With the connections of the first environment, and the findings of all."""
    each = list(analyses.values())
    diagnostics = once_each(
        in_environments(found, (env or "",)) for env, analysis in analyses.items() for found in analysis.diagnostics
    )
    sources = list({source.label: source for analysis in each for source in analysis.sources}.values())
    order = {source.label: index for index, source in enumerate(sources)}
    diagnostics.sort(key=lambda found: (order.get(found.file, 0), found.line, found.column))
    return replace(
        each[0],
        # An edit that only some environments call for could break the others.
        diagnostics=[
            found if len(found.environments) == len(each) else replace(found, fix=()) for found in diagnostics
        ],
        has_descriptor=any(analysis.has_descriptor for analysis in each),
        sources=sources,
        included={path for analysis in each for path in analysis.included},
        asked={name for analysis in each for name in analysis.asked},
        declared={env: analysis.declared.get(None, []) for env, analysis in analyses.items()},
    )


def compile_built_in(xml: str) -> Plan:
    """For a descriptor of our own, which is in no user's project."""
    return Analyser(home=Project()).to_compile(Source("<built-in>", xml)).plan(None)


def lint_file(
    path: StrPath, *, variables: Mapping[str, str] | None = None, root: StrPath | None = None, env: str | None = None
) -> list[Diagnostic]:
    """In every environment, unless one is named. Raises ConfigError only if that or the file cannot be found."""
    return Analyser(variables, root, env).to_lint(read_source(path)).diagnostics


def lint_string(
    xml: str | bytes, *, variables: Mapping[str, str] | None = None, root: StrPath | None = None, env: str | None = None
) -> list[Diagnostic]:
    return Analyser(variables, root, env).to_lint(Source("<string>", xml)).diagnostics


def compile_file(
    path: StrPath,
    name: str | None = None,
    *,
    variables: Mapping[str, str] | None = None,
    root: StrPath | None = None,
    env: str | None = None,
) -> Plan:
    """`name` picks one of several connections. Raises ConfigError, with the diagnostics, if there is any error."""
    return Analyser(variables, root, env).to_run(read_source(path)).plan(name)


def compile_string(
    xml: str | bytes,
    name: str | None = None,
    *,
    variables: Mapping[str, str] | None = None,
    root: StrPath | None = None,
    env: str | None = None,
) -> Plan:
    return Analyser(variables, root, env).to_run(Source("<string>", xml)).plan(name)
