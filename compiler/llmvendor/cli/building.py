"""compile and diff."""

from __future__ import annotations

import os
import re
import sys
from typing import TYPE_CHECKING

import click

from llmvendor.cli.options import READABLE, READABLE_OR_STDIN, name_option, reads_descriptors, takes_variables

if TYPE_CHECKING:
    from llmvendor.cli.inputs import Checked, Inputs
    from llmvendor.plan.compare import Change
    from llmvendor.plan.types import Plan


def _compile_all(inputs: Inputs, paths: tuple[str, ...], strict: bool = False, quiet: bool = False) -> list[Checked]:
    """Prints the diagnostics, and exits if there is an error. If `quiet`, warnings count for nothing."""
    from llmvendor.cli.inputs import NothingToRead
    from llmvendor.lint.environments import once_each
    from llmvendor.lint.render import as_text

    results = inputs.check(paths)
    failed = any(result.has_errors if quiet else result.fails(strict) for result in results)
    if failed or not quiet:
        click.echo(as_text(once_each(found for each in results for found in each.diagnostics)), err=True, nl=False)
    if failed:
        raise click.ClickException("the descriptors have mistakes, so nothing was written")
    homes: dict[str, tuple[str, Plan | bytes]] = {}
    for result in results:
        for name, plan in (result.plans | result.plan_files).items():
            home, first = homes.setdefault(name.lower(), (result.source.label, plan))
            if first != plan:
                files = f"{home} and {result.source.label}"
                raise click.ClickException(f"{files} both have a connection named {name}; rename one")
    if not homes:
        raise NothingToRead(f"no <llm> connection was found in {', '.join(paths)}")
    return results


@click.command("compile")
@click.argument("paths", nargs=-1, required=True, type=READABLE_OR_STDIN)
@click.option(
    "-o", "--output", "folder", required=True, type=click.Path(file_okay=False), help="The folder for the plans."
)
@click.option("--check", is_flag=True, help="Write nothing; fail if a plan is stale, missing or left over.")
@click.option("--prune", is_flag=True, help="Remove the folder's plans that no descriptor gives.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@reads_descriptors
def compile_command(
    paths: tuple[str, ...],
    folder: str,
    check: bool,
    prune: bool,
    strict: bool,
    variables: dict[str, str],
    root: str | None,
    env: str | None,
) -> None:
    """Compile each connection to a plan, NAME.plan.json.

    PATHS are files, folders, or - for standard input. If any has an error, no plan is written.
    """
    from llmvendor.cli.inputs import Inputs, Task
    from llmvendor.cli.output import count, inert
    from llmvendor.pipeline.ownership import is_foreign, own_plans
    from llmvendor.plan.files import PLAN_SUFFIX
    from llmvendor.support.files import read_if_present, write_all

    inputs = Inputs(variables, root, env, Task.COMPILE)
    results = _compile_all(inputs, paths, strict)
    plans = {
        os.path.join(folder, name + PLAN_SUFFIX): data for each in results for name, data in each.plan_files.items()
    }
    if unused := inputs.unused_variables():
        raise click.ClickException(f"{'; '.join(unused)}, so nothing was written")
    orphans = own_plans(folder, but=plans) if os.path.isdir(folder) else []
    try:
        changed = {path: data for path, data in plans.items() if data != read_if_present(path)}
        if check:
            drift = [line for path in changed for line in _drift(path, plans[path])]
            drift += [f"orphaned: {path}: no descriptor gives it; remove it with --prune" for path in orphans]
            click.echo(inert("\n".join(drift)) or f"{count(len(plans), 'plan')} up to date")
            sys.exit(1 if drift else 0)
        if foreign := next(filter(is_foreign, changed), None):
            raise click.ClickException(inert(f"{foreign} is another program's file, so nothing was written"))
        os.makedirs(folder, exist_ok=True)
        write_all({**dict.fromkeys(orphans if prune else ()), **changed})
    except OSError as error:
        raise click.ClickException(f"nothing was written: {error}") from None
    for path in orphans:
        click.echo(inert(f"removed {path}" if prune else f"{path} has no descriptor; --prune removes it"), err=True)
    click.echo(f"{count(len(plans), 'plan')} in {inert(folder)}, {len(changed)} written")


def _drift(path: str, data: bytes) -> list[str]:
    from llmvendor.errors import ConfigError
    from llmvendor.plan.compare import compare
    from llmvendor.plan.files import load_plan, parse_plan

    if not os.path.exists(path):
        return [f"missing: {path}"]
    plan = parse_plan(data, path)
    try:
        changes = compare({plan.name: load_plan(path)}, {plan.name: plan})
    except ConfigError as error:
        return [f"stale: {path}", f"  {error}"]
    # A checkout may have changed the line ends, which is no change of meaning.
    return [f"stale: {path}", *(f"  {change.message}" for change in changes)] if changes else []


@click.command()
@click.argument("old", type=READABLE)
@click.argument("new", type=READABLE, required=False)
@click.option("--format", "form", type=click.Choice(["text", "json", "markdown"]), default="text", show_default=True)
@name_option
@click.option("--env", "envs", multiple=True, metavar="NAME", help="The environment. Twice: OLD's, then NEW's.")
@takes_variables
def diff(
    old: str,
    new: str | None,
    form: str,
    name: str | None,
    envs: tuple[str, ...],
    variables: dict[str, str],
    root: str | None,
) -> None:
    """Report changes in meaning, the risky ones first.

    OLD and NEW are descriptors, plans, or folders of either. To compare two environments of one path, leave out NEW
    and give --env twice.
    """
    from llmvendor.diagnostics.masking import printable
    from llmvendor.lint.render import pretty_json
    from llmvendor.plan.choosing import choose
    from llmvendor.plan.compare import compare

    if len(envs) > 2 or (new is None and len(envs) < 2):
        raise click.UsageError("give two paths, or one path and --env twice")
    before, after = _both_sides((old, new or old), envs, variables, root)
    if name is not None:
        choose(list(before | after), name, new or old)
        before, after = ({name: plans[name]} if name in plans else {} for plans in (before, after))
    changes = compare(before, after)
    if form == "json":
        click.echo(pretty_json(changes), nl=False)
    elif not changes:
        click.echo("No change in meaning.")
    elif form == "markdown":
        click.echo("\n".join(["| Risk | Connection | Change |", "| --- | --- | --- |", *map(_markdown_row, changes)]))
    else:
        for change in changes:
            mark = click.style("risky", "red", bold=True) if change.risky else "     "
            click.echo(f"{mark} {change.connection}: {printable(change.message)}")
    sys.exit(1 if changes else 0)


def _both_sides(
    paths: tuple[str, str], envs: tuple[str, ...], variables: dict[str, str], root: str | None
) -> list[dict[str, Plan]]:
    from llmvendor.cli.inputs import Inputs, Task
    from llmvendor.pipeline.loading import is_descriptor, load_all, unused_variables
    from llmvendor.pipeline.ownership import is_foreign
    from llmvendor.plan.choosing import plan_files

    def needs_compiling(path: str) -> bool:
        if os.path.isdir(path):
            return all(map(is_foreign, plan_files(path))) and len(os.listdir(path)) > len(plan_files(path))
        return is_descriptor(path)

    # One --env is for whichever side has descriptors.
    is_shared = len(envs) == 1 and any(map(needs_compiling, paths))
    sides, compilers = [], []
    for path, env in zip(paths, (envs[0], envs[-1]) if envs else (None, None), strict=True):
        if needs_compiling(path):
            compilers.append(Inputs(variables, root, env, Task.COMPARE))
            results = _compile_all(compilers[-1], (path,), quiet=True)
            sides.append({name: plan for each in results for name, plan in each.plans.items()})
        else:
            sides.append(load_all(path, variables, root, None if is_shared else env))
    if unused := unused_variables(variables, {name for each in compilers for name in each.asked}):
        raise click.UsageError("; ".join(unused))
    return sides


def _markdown_row(change: Change) -> str:
    """In a code span nothing is markup, a link or a mention."""
    from llmvendor.diagnostics.masking import printable

    text = re.sub(r"\\*\|", r"\\|", printable(change.message))
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"| {'**risky**' if change.risky else ''} | `{change.connection}` | {fence} {text} {fence} |"


COMMANDS = (compile_command, diff)
