"""The plan. Every type is frozen and holds only tuples, strings, numbers and other plan types."""

from math import isfinite
from typing import Annotated, Any, Literal

from msgspec import DecodeError, Meta, Struct, json

from llmvendor.plan.template import Template, fill_value

PLAN_FORMAT = 1

Scalar = str | int | float | bool | None
Count = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(gt=0, le=604_800)]
Dollars = Annotated[float, Meta(ge=0, le=1e12)]
Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_.-]+$")]
FailureKind = Literal["authentication", "rate_limited", "quota", "invalid_request", "unavailable"]


class _Frozen(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Condition(_Frozen, frozen=True, array_like=True, omit_defaults=False):
    """A test on a field of an array item."""

    field: Annotated[tuple[str, ...], Meta(min_length=1)]
    test: Literal["==", "!=", "has", "lacks"]
    value: Scalar = None


class Each(_Frozen, frozen=True):
    """Every item of an array that meets all the conditions of any one group; with no groups, every item.

    Conditions on an object test that object.
    """

    where: tuple[tuple[Condition, ...], ...] = ()


Route = tuple[str | int | Each, ...]
Path = tuple[Route, ...]
"""Alternatives, in order. Text joins all that they select; a single value is the first."""
Location = tuple[str | int, ...]


class Price(_Frozen, frozen=True):
    """Dollars a million tokens, for prompts of more than `above` tokens."""

    input: Dollars
    output: Dollars
    cache_read: Dollars
    cache_write: Dollars
    above: int = 0


class Model(_Frozen, frozen=True):
    name: str
    prices: tuple[Price, ...] = ()


class Limits(_Frozen, frozen=True):
    timeout: Seconds
    connect_timeout: Seconds
    idle_timeout: Seconds
    retries: Annotated[int, Meta(ge=0)]
    max_tokens: Count | None = None
    requests_per_minute: Count | None = None
    concurrent: Count | None = None
    cost_ceiling: Dollars | None = None
    cost_period: Literal["total", "day", "month"] = "total"
    shared: bool = False


class Signing(_Frozen, frozen=True):
    """AWS Signature Version 4. `optional` sends the request unsigned where there are no credentials."""

    service: str
    region: str | None = None
    optional: bool = False


class Http(_Frozen, frozen=True):
    """URLs and header values may hold %model% and %apikey%. With no key, a header that needs one is left out."""

    url: str
    headers: tuple[tuple[str, str], ...]
    stream_url: str | None = None
    key_ref: str | None = None
    signing: Signing | None = None
    model_prefix: str = ""


class Fragment(_Frozen, frozen=True):
    """One piece of a request. The first of a kind whose `models` match is used; with no `json` there is none."""

    kind: str
    json: Template | None = None
    models: tuple[str, ...] = ()
    own_message: bool = False
    beside_tools: bool = True
    needed_by_history: bool = False


class Param(_Frozen, frozen=True):
    """A value that a call may set, and the patch that puts it in the body."""

    name: str
    type: Literal["string", "number", "integer", "boolean"]
    patch: Template
    value: Scalar = None
    values: tuple[str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None

    def parse(self, text: str) -> Scalar:
        """The value that text on a command line or in an attribute stands for."""
        try:
            value: Scalar = text if self.type == "string" else json.decode(text, type=bool | int | float)
        except DecodeError:
            return text
        return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value

    def filled(self, value: Scalar) -> Any:
        """The patch for a value, or None if that value leaves the parameter out."""
        if value is None or (value is False and not self.patch.uses("value")):
            return None
        return fill_value(self.patch.tree(), value)

    def fault(self, value: object) -> str | None:
        """What the value should have been, if it is not that."""
        kinds = {"string": (str,), "number": (int, float), "integer": (int,), "boolean": (bool,)}[self.type]
        if type(value) not in kinds or (type(value) is float and not isfinite(value)):
            return {"integer": "a whole number", "boolean": "true or false"}.get(self.type, f"a {self.type}")
        if self.values and value not in self.values:
            return "one of " + ", ".join(self.values)
        if isinstance(value, int | float):
            if self.minimum is not None and not value >= self.minimum:
                return f"at least {self.minimum:g}"
            if self.maximum is not None and not value <= self.maximum:
                return f"at most {self.maximum:g}"
        return None


class Strict(_Frozen, frozen=True):
    """The schemas that the vendor can enforce."""

    keywords: tuple[str, ...]
    formats: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    all_required: bool = False
    always_stated: bool = False
    recursion: bool = False
    max_tools: int | None = None
    max_optional: int | None = None
    max_unions: int | None = None


class RequestRules(_Frozen, frozen=True):
    body: Template
    max_tokens: Count
    image_tokens: Count
    instruction: str
    """Asks for a structured answer in words, where the vendor cannot take the schema."""
    fragments: tuple[Fragment, ...] = ()
    params: tuple[Param, ...] = ()
    strict: Strict | None = None
    object_answers_only: bool = False


class CallRules(_Frozen, frozen=True):
    """Where a reply has tool calls. The locations are inside each call."""

    path: Path
    name: Location
    arguments: Location
    id: Location = ()
    arguments_as_text: bool = False
    id_required: bool = False
    drop: tuple[str, ...] = ()
    defaults: Template | None = None


class TurnRules(_Frozen, frozen=True):
    """How a reply goes back as the assistant's turn."""

    dialect: str
    path: Path = ()
    keep: tuple[str, ...] = ()
    json: Template | None = None
    filler: Template | None = None
    filler_at: Location = ()
    filler_appends: bool = False
    skip_without_text: Path = ()
    skip_without_answer: Path = ()


class StopRules(_Frozen, frozen=True):
    path: Path
    reasons: tuple[
        tuple[str, Literal["tool_use", "max_tokens", "refusal", "invalid_output", "invalid_request", "unavailable"]],
        ...,
    ]
    refused: Path = ()


class UsageRules(_Frozen, frozen=True):
    """Each figure is the sum of its paths."""

    path: Path
    input: tuple[Path, ...]
    output: tuple[Path, ...]
    cache_read: tuple[Path, ...] = ()
    cache_write: tuple[Path, ...] = ()
    total: tuple[Path, ...] = ()
    input_includes_cache: bool = False


class ReplyRules(_Frozen, frozen=True):
    text: Path
    turn: TurnRules
    text_required: bool = False
    answer: Path = ()
    reasoning: Path = ()
    model: Path = ()
    calls: CallRules | None = None
    stop: StopRules | None = None
    usage: UsageRules | None = None


class Fold(_Frozen, frozen=True):
    """Takes what `source` selects in an event, and puts it at `target` in the reply being built."""

    action: Literal["with", "copy", "fill", "blank", "append", "push", "emit"]
    source: Route = ()
    target: Location = ()
    emit: Literal["text", "reasoning"] | None = None
    parse: bool = False
    key: Path = ()
    id: Path = ()
    start: Path = ()
    rules: tuple["Fold", ...] = ()


class OnEvent(_Frozen, frozen=True):
    """With no event names, the rules apply to every event."""

    rules: tuple[Fold, ...]
    events: tuple[str, ...] = ()


class StreamRules(_Frozen, frozen=True):
    framing: Literal["sse", "ndjson", "json-array", "aws-eventstream"]
    on: tuple[OnEvent, ...]
    event_name: Location = ()
    unwrap: str | None = None
    end_events: tuple[str, ...] = ()
    end_when: Path = ()


class FailureRule(_Frozen, frozen=True):
    """Applies when all that it states is so. Status 200 is an error inside a successful reply or stream."""

    kind: FailureKind
    statuses: tuple[int, ...] = ()
    codes: tuple[str, ...] = ()
    says: str = ""


class ErrorRules(_Frozen, frozen=True):
    message: Path = ()
    when: Path = ()
    code: Path = ()
    wait: Path = ()
    request_id_headers: tuple[str, ...] = ()
    code_header: str = ""
    wait_ms_header: str = ""
    retry_header: str = ""
    rules: tuple[FailureRule, ...] = ()


class Plan(_Frozen, frozen=True, kw_only=True, cache_hash=True):
    """A compiled connection. Two plans are equal when they mean the same."""

    format: int
    hash: str
    """SHA-256 of the plan's compact JSON with this field empty."""
    name: Name
    vendor: str
    provider: str
    """The name that OpenTelemetry knows the vendor by."""
    http: Http
    default_model: str | None = None
    models: tuple[Model, ...] = ()
    limits: Limits
    request: RequestRules
    reply: ReplyRules
    stream: StreamRules | None = None
    errors: ErrorRules

    def __repr__(self) -> str:
        return f"<Plan {self.name} for {self.vendor}, {self.hash[:19]}>"
