"""run and probe."""

from __future__ import annotations

import sys
from typing import IO, TYPE_CHECKING, Any

import click

from llmvendor.cli.options import READABLE, model_option, name_option, pairs, reads_descriptors, store_option
from llmvendor.support.files import text_of

if TYPE_CHECKING:
    from llmvendor.messages.media import Media
    from llmvendor.messages.request import Request
    from llmvendor.messages.response import Response
    from llmvendor.plan.types import Plan


def _text(file: IO[bytes], what: str) -> str:
    try:
        return text_of(file.read())
    except UnicodeError:
        raise click.UsageError(f"{what} is not UTF-8 or UTF-16 text") from None


def _media(file: IO[bytes], images_only: bool) -> Media:
    from llmvendor.messages.media import media_in

    media = media_in(file.read(), file.name)
    if images_only and not (media and media.media_type.startswith("image/")):
        raise click.UsageError(f"{file.name} is not a JPEG, PNG, GIF or WebP image")
    if not media:
        raise click.UsageError(f"the media type of {file.name} is not known from its bytes or its name")
    return media


@click.command()
@click.argument("file", type=READABLE)
@click.argument("prompt", required=False)
@name_option
@model_option
@click.option("--system", help="The system prompt.")
@click.option("--image", "images", multiple=True, type=click.File("rb"), help="An image to send with the prompt.")
@click.option(
    "--file", "files", multiple=True, type=click.File("rb"), help="An image, document or audio file to send with it."
)
@click.option("--schema", metavar="FILE", help="A JSON Schema for the answer: a file, or the JSON itself.")
@click.option("--max-tokens", type=click.IntRange(1), metavar="N", help="The limit on output tokens.")
@click.option(
    "--param", "params", multiple=True, metavar="NAME=VALUE", callback=pairs, help="Set a declared parameter."
)
@click.option(
    "--json", "as_json", is_flag=True, help="Make a blocking call, and print its answer, usage and cost as JSON."
)
@click.option("--no-stream", is_flag=True, help="Make a blocking call.")
@click.option("--dry-run", is_flag=True, help="Print the request, and send nothing. It needs no key.")
@store_option
@reads_descriptors
def run(file: str, prompt: str | None, name: str | None, model: str | None, **options: Any) -> None:
    """Send a prompt, and stream the answer.

    FILE is a descriptor or a plan. With no PROMPT, or with -, the prompt is read from standard input.
    """
    from llmvendor.connecting import connect
    from llmvendor.pipeline.loading import load_one

    plan = load_one(file, name, options["variables"], options["root"], options["env"], all_used=True)
    request = _request(plan, prompt, options)
    # A structured answer is printed only once it has been validated.
    streaming = not (options["as_json"] or options["no_stream"] or options["schema"])
    if options["dry_run"]:
        _print_request(plan, model, request, streaming, options["as_json"])
        return
    with connect(plan, model=model, store=options["store"]) as llm:
        if streaming:
            with llm.stream(request) as stream:
                last = "\n"
                try:
                    for last in stream:
                        _print_answer(last)
                finally:
                    _print_answer("" if last.endswith("\n") else "\n")
                response = stream.response
        else:
            response = llm.complete(request)
            text = response.structured_json or response.text
            _print_answer(_as_json(response) if options["as_json"] else text.removesuffix("\n") + "\n")
    if response.stop_reason != "end_turn":
        click.echo(f"warning: the answer stopped with {response.stop_reason}", err=True)
        sys.exit(0 if options["as_json"] or (response.text and not options["schema"]) else 1)


def _request(plan: Plan, prompt: str | None, options: dict[str, Any]) -> Request:
    from llmvendor.messages.parts import User
    from llmvendor.messages.request import Request
    from llmvendor.plan.route import connections_of

    if prompt in (None, "-"):
        prompt = "" if prompt is None and sys.stdin.isatty() else _text(sys.stdin.buffer, "standard input")
    if not prompt and not options["images"] and not options["files"]:
        raise click.UsageError("there is no prompt: give one, or pipe it in")
    schema = options["schema"]
    if schema and not schema.lstrip().startswith("{"):
        with click.File("rb").convert(schema, None, None) as schema_file:
            schema = _text(schema_file, schema)
    declared = {param.name: param for each in connections_of(plan) for param in each.request.params}
    params = {
        name: declared[name].parse(text) if name in declared else text for name, text in options["params"].items()
    }
    media = [_media(file, option == "images") for option in ("images", "files") for file in options[option]]
    turn = User(*media, *([prompt] if prompt else []))
    return Request([turn], options["system"], response_schema=schema, max_tokens=options["max_tokens"], params=params)


def _print_answer(text: str) -> None:
    from llmvendor.cli.output import inert

    sys.stdout.write(inert(text) if sys.stdout.isatty() else text)
    sys.stdout.flush()


def _as_json(response: Response) -> str:
    from msgspec import json

    fields = {
        name: getattr(response, name)
        for name in ("text", "tool_calls", "structured", "stop_reason", "usage", "model", "cost", "connection")
    }
    return json.format(json.encode(fields)).decode() + "\n"


def _print_request(plan: Plan, model: str | None, request: Request, streaming: bool, as_json: bool) -> None:
    from msgspec import json, structs

    from llmvendor.executor.connection import Connection
    from llmvendor.executor.session import Program
    from llmvendor.plan.route import RoutePlan

    if model is None and not isinstance(plan, RoutePlan) and Program(plan).default() is None:
        raise click.UsageError(f"connection {plan.name} has no default model: give --model")
    llm = Connection(plan)
    preview = (llm if model is None else llm.with_model(model)).preview(request, stream=streaming)
    if as_json:
        lines = [json.format(json.encode({"method": "POST"} | structs.asdict(preview))).decode()]
    else:
        headers = [f"{name}: {value}" for name, value in preview.headers.items()]
        lines = [f"POST {preview.url}", *headers, "", json.format(json.encode(preview.body)).decode()]
    _print_answer("\n".join(lines) + "\n")


@click.command()
@click.argument("file", type=READABLE)
@name_option
@model_option
@store_option
@reads_descriptors
def probe(
    file: str,
    name: str | None,
    model: str | None,
    store: str | None,
    variables: dict[str, str],
    root: str | None,
    env: str | None,
) -> None:
    """Make four tiny real calls, and show what works.

    It checks the key, text, streams, token counts, tools and structured answers. On a route, it checks every member.
    """
    from llmvendor.cli.output import table
    from llmvendor.cli.probe import probe_plan
    from llmvendor.pipeline.loading import load_one
    from llmvendor.plan.route import RoutePlan

    plan = load_one(file, name, variables, root, env, all_used=True)
    rows: list[tuple[str, ...]] = [("check", "result", "detail")]
    if not isinstance(plan, RoutePlan):
        rows += probe_plan(plan, model, store)
    elif model:
        raise click.UsageError(f"{plan.name} is a route, whose members each have their own model")
    else:
        rows[0] = ("member", *rows[0])
        for member in plan.members:
            rows += [(member.connection, *row) for row in probe_plan(plan.plan_of(member), member.model, store)]
    click.echo(table(rows))
    sys.exit(1 if any(row[-2] == "failed" for row in rows) else 0)


COMMANDS = (run, probe)
