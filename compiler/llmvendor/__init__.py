"""Lint XML <llm> descriptors, compile them to plans, and run the plans.

Names load on first use, so that running a plan never imports the compiler, nor linting the transport.
"""

from importlib import import_module

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from llmvendor.compiler import compile_file, compile_string, lint_file, lint_string
    from llmvendor.diagnostic import Diagnostic
    from llmvendor.errors import (
        Authentication,
        ConfigError,
        CostCeilingReached,
        ErrorCode,
        InvalidOutput,
        InvalidRequest,
        LLMError,
        NotConfigured,
        QuotaExhausted,
        RateLimited,
        SecretUnresolved,
        StoreUnavailable,
        StreamCancelled,
        Unavailable,
        result_text,
    )
    from llmvendor.executor.connection import LLM, Connection
    from llmvendor.executor.streams import AsyncStream, Stream
    from llmvendor.messages import (
        Image,
        Reasoning,
        Request,
        Response,
        Stats,
        StopReason,
        Text,
        Tool,
        ToolCall,
        ToolResult,
        Usage,
        User,
    )
    from llmvendor.opening import Connections, Status, connect
    from llmvendor.plan.files import dump_plan, load_plan
    from llmvendor.plan.types import Plan
    from llmvendor.schema import check_schema
    from llmvendor.turn import AssistantTurn

__all__ = [
    "LLM",
    "AssistantTurn",
    "AsyncStream",
    "Authentication",
    "ConfigError",
    "Connection",
    "Connections",
    "CostCeilingReached",
    "Diagnostic",
    "ErrorCode",
    "Image",
    "InvalidOutput",
    "InvalidRequest",
    "LLMError",
    "NotConfigured",
    "Plan",
    "QuotaExhausted",
    "RateLimited",
    "Reasoning",
    "Request",
    "Response",
    "SecretUnresolved",
    "Stats",
    "Status",
    "StopReason",
    "StoreUnavailable",
    "Stream",
    "StreamCancelled",
    "Text",
    "Tool",
    "ToolCall",
    "ToolResult",
    "Unavailable",
    "Usage",
    "User",
    "check_schema",
    "compile_file",
    "compile_string",
    "connect",
    "dump_plan",
    "lint_file",
    "lint_string",
    "load_plan",
    "result_text",
]

# In the order of their cost to import.
_MODULES = ("errors", "diagnostic", "turn", "messages", "plan.types", "plan.files", "schema")
_COMPILER = ("compile_file", "compile_string", "lint_file", "lint_string")
_EXECUTOR = ("executor.streams", "executor.connection", "opening")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        modules = ("compiler",) if name in _COMPILER else (*_MODULES, *_EXECUTOR) if name in __all__ else ()
        for module in modules:
            if (value := getattr(import_module(f"llmvendor.{module}"), name, None)) is not None:
                globals()[name] = value
                return value
        raise AttributeError(f"module 'llmvendor' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
