"""Printing. Text from files and vendors never reaches a terminal as control codes."""

import re
from collections.abc import Sequence

import click

from llmvendor.errors import ConfigError, LLMError, SecretUnresolved

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def inert(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def report_error(error: LLMError) -> None:
    if isinstance(error, ConfigError) and error.diagnostics:
        from llmvendor.lint.render import as_text

        click.echo(as_text(error.diagnostics), err=True, nl=False)
        return
    details = [f"request id {error.request_id}"] if error.request_id else []
    if error.retry_after:
        details.append(f"retry after {error.retry_after:.3g} s")
    if isinstance(error, SecretUnresolved):
        details.append("set what its apikeyref or secretref names; `llmvendor show` says where its key comes from")
    label = click.style(f"error[{error.code}]", "red", bold=True)
    click.echo(f"{label}: {inert(str(error) + ''.join(f'; {each}' for each in details))}", err=True)


def table(rows: Sequence[Sequence[str]]) -> str:
    cells = [[" ".join(inert(cell).split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"
