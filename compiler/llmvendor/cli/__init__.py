"""The command line. Each command imports what it needs when it runs, so that start-up stays short."""

import atexit
import gc
import os
import sys

import click

from llmvendor import __version__
from llmvendor.cli import building, calling, catalog, importing, inspecting, linting
from llmvendor.errors import LLMError


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except LLMError as error:
            from llmvendor.cli.output import report_error

            report_error(error)
            ctx.exit(1)
        except BrokenPipeError:
            raise  # click ends quietly for this.
        except OSError as error:  # Such as a full disk under the output.
            raise click.ClickException(str(error)) from None


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, message="llmvendor %(version)s")
@click.pass_context
def cli(context: click.Context) -> None:
    """Lint XML <llm> descriptors, compile them to plans, and run them.

    \b
    Start with:
      llmvendor init anthropic > main.xml
      llmvendor lint main.xml
      llmvendor run main.xml "Hello"

    Exit status: 0 fine; 1 findings, differences or a failed call; 2 wrong usage or nothing to read.
    """
    if os.environ.get("NO_COLOR"):
        context.color = False


for _module in (linting, building, calling, inspecting, catalog, importing):
    for _command in _module.COMMANDS:
        cli.add_command(_command)


def main() -> None:
    gc.set_threshold(50_000)  # A run is short, and builds many small objects that are not garbage.
    atexit.register(gc.freeze)  # Searching them for cycles on the way out would take a tenth of a short run.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    if hasattr(sys.stdout, "reconfigure") and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # On Windows a pipe gets the code page.
    # Expanding arguments would put the value of $MY_KEY, or the names of files, into a prompt.
    cli(prog_name="llmvendor", windows_expand_args=False)
