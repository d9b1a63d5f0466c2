"""Lint XML <llm> descriptors, compile them to plans, and run the plans.

Names load on first use, so that running a plan never imports the compiler, nor linting the transport.
"""

from importlib import import_module

__version__ = "0.3.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from llmvendor.connecting import Connections, Status, connect
    from llmvendor.diagnostics.diagnostic import Diagnostic
    from llmvendor.errors import (
        Authentication,
        ConfigError,
        ContextOverflow,
        CostCeilingReached,
        ErrorCode,
        InvalidOutput,
        InvalidRequest,
        LLMError,
        NotConfigured,
        QuotaExhausted,
        RateLimited,
        SecretUnresolved,
        StepLimitReached,
        StoreUnavailable,
        StreamCancelled,
        Unavailable,
        result_text,
    )
    from llmvendor.executor.connection import LLM, Connection
    from llmvendor.executor.streams import AsyncStream, Stream
    from llmvendor.messages.media import Audio, Document, Image
    from llmvendor.messages.parts import Text, ToolResult, User
    from llmvendor.messages.request import Request, Tool
    from llmvendor.messages.response import (
        MemberStatus,
        Preview,
        Reasoning,
        Response,
        Stats,
        StopReason,
        ToolCall,
        Usage,
    )
    from llmvendor.messages.turn import Assistant, AssistantTurn
    from llmvendor.pipeline.analysis import compile_file, compile_string, lint_file, lint_string
    from llmvendor.plan.files import dump_plan, load_plan
    from llmvendor.plan.schemas import check_schema
    from llmvendor.plan.types import Plan
    from llmvendor.toolloop import ToolRun, arun_tools, run_tools

__all__ = [
    "LLM",
    "Assistant",
    "AssistantTurn",
    "AsyncStream",
    "Audio",
    "Authentication",
    "ConfigError",
    "Connection",
    "Connections",
    "ContextOverflow",
    "CostCeilingReached",
    "Diagnostic",
    "Document",
    "ErrorCode",
    "Image",
    "InvalidOutput",
    "InvalidRequest",
    "LLMError",
    "MemberStatus",
    "NotConfigured",
    "Plan",
    "Preview",
    "QuotaExhausted",
    "RateLimited",
    "Reasoning",
    "Request",
    "Response",
    "SecretUnresolved",
    "Stats",
    "Status",
    "StepLimitReached",
    "StopReason",
    "StoreUnavailable",
    "Stream",
    "StreamCancelled",
    "Text",
    "Tool",
    "ToolCall",
    "ToolResult",
    "ToolRun",
    "Unavailable",
    "Usage",
    "User",
    "arun_tools",
    "check_schema",
    "compile_file",
    "compile_string",
    "connect",
    "dump_plan",
    "lint_file",
    "lint_string",
    "load_plan",
    "result_text",
    "run_tools",
]

# In the order of their cost to import.
_MODULES = (
    *("errors", "diagnostics.diagnostic", "messages.turn", "messages.parts", "messages.request", "messages.response"),
    "messages.media",
    *("plan.types", "plan.files", "executor.streams", "executor.connection", "connecting", "plan.schemas"),
    "toolloop",
)
_COMPILER = ("compile_file", "compile_string", "lint_file", "lint_string")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        modules = ("pipeline.analysis",) if name in _COMPILER else _MODULES if name in __all__ else ()
        for module in modules:
            if (value := getattr(import_module(f"llmvendor.{module}"), name, None)) is not None:
                globals()[name] = value
                return value
        raise AttributeError(f"module 'llmvendor' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
