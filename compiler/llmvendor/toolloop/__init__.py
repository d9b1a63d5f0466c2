"""Runs a request's function tools until the model has answered. It needs only the LLM protocol."""

from __future__ import annotations

import sys
from collections.abc import AsyncIterable
from inspect import isasyncgenfunction, isawaitable, iscoroutinefunction
from typing import TYPE_CHECKING, Any

from llmvendor.errors import InvalidOutput, InvalidRequest
from llmvendor.messages.answer import Answer
from llmvendor.messages.parts import ToolResult
from llmvendor.messages.request import Request
from llmvendor.messages.response import Response
from llmvendor.toolloop.results import failure_of, result_of, without_secrets
from llmvendor.toolloop.steps import Job, Steps, ToolRun

if TYPE_CHECKING:
    from llmvendor.executor.connection import LLM

__all__ = ["ToolRun", "arun_tools", "run_tools"]


def run_tools(llm: LLM, request: Request[Answer] | str, max_steps: int = 8, repairs: int = 0) -> ToolRun[Answer]:
    """Asks the model at most `max_steps` times. Up to `repairs` invalid outputs go back to it to be corrected."""
    with Steps(request, max_steps, repairs) as steps:
        if _in_event_loop() and any(_is_async(tool.function) for tool in steps.tools.values()):
            raise InvalidRequest("run_tools cannot wait for an async function inside an event loop: await arun_tools")
        while steps.finished is None:
            outcome: Response | InvalidOutput
            try:
                outcome = llm.complete(steps.request)
            except InvalidOutput as invalid:
                outcome = invalid
            steps.add_results([without_secrets(_run(job), llm) for job in steps.take(outcome)])
    return steps.finished


async def arun_tools(llm: LLM, request: Request[Answer] | str, max_steps: int = 8, repairs: int = 0) -> ToolRun[Answer]:
    """Like run_tools, but the calls of one turn run at once, and plain functions run in threads."""
    import asyncio

    with Steps(request, max_steps, repairs) as steps:
        while steps.finished is None:
            outcome: Response | InvalidOutput
            try:
                outcome = await llm.acomplete(steps.request)
            except InvalidOutput as invalid:
                outcome = invalid
            results = await asyncio.gather(*map(_arun, steps.take(outcome)))
            steps.add_results([without_secrets(result, llm) for result in results])
    return steps.finished


def _run(job: Job) -> ToolResult:
    try:
        value = job.call()
        if isawaitable(value) or isinstance(value, AsyncIterable):
            import asyncio

            value = asyncio.run(_awaited(value))
        return result_of(job.id, value)
    except Exception as error:
        return failure_of(job.id, error)


async def _arun(job: Job) -> ToolResult:
    import asyncio

    def in_thread() -> Any:
        try:
            return job.call()
        except Exception as error:  # A future cannot carry a StopIteration, and would never finish.
            return failure_of(job.id, error)

    try:
        value = job.call() if _is_async(job.call) else await asyncio.to_thread(in_thread)
        return result_of(job.id, await _awaited(value))
    except Exception as error:
        return failure_of(job.id, error)


async def _awaited(value: Any) -> Any:
    value = await value if isawaitable(value) else value
    return [item async for item in value] if isinstance(value, AsyncIterable) else value


def _is_async(function: object) -> bool:
    return iscoroutinefunction(function) or isasyncgenfunction(function)


def _in_event_loop() -> bool:
    try:
        return "asyncio" in sys.modules and sys.modules["asyncio"].get_running_loop() is not None
    except RuntimeError:
        return False
