"""Checks a request body against the official SDKs' own request types."""

import base64
import collections.abc
import json
import types
import typing
from functools import cache

import typing_extensions


@cache
def _hints(kind):
    return typing_extensions.get_type_hints(kind, include_extras=True)


def faults(value, kind, own_fields, where="body"):
    """A validator for TypedDicts that, unlike pydantic's, reads iterables at once and refuses unknown fields."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if hasattr(kind, "__value__"):
        return faults(value, kind.__value__, own_fields, where)
    if origin in (typing.Annotated, typing.Required, typing.NotRequired):
        return faults(value, arguments[0], own_fields, where)
    if origin in (typing.Union, types.UnionType):
        return min(
            (faults(value, each, own_fields, where) for each in arguments),
            key=lambda found: (len(found), -len(str(found))),
        )
    if origin is typing.Literal:
        return [] if value in arguments else [f"{where} is {value!r}"]
    if typing_extensions.is_typeddict(kind) and isinstance(value, dict):
        hints = _hints(kind)
        found = [
            f"{where} lacks {key}"
            for key, hint in hints.items()
            if typing.get_origin(hint) is typing.Required and key not in value
        ]
        found += [f"{where} has {key}" for key in value if key not in hints and not own_fields]
        return found + [
            each
            for key in value
            if key in hints
            for each in faults(value[key], hints[key], own_fields, f"{where}.{key}")
        ]
    if (origin in (list, collections.abc.Iterable) or "Sequence" in str(origin)) and isinstance(value, list):
        return [
            each
            for index, item in enumerate(value)
            for each in faults(item, arguments[0], own_fields, f"{where}[{index}]")
        ]
    plain = {float: (int, float), object: object, typing.Any: object}.get(kind, dict if origin is dict else kind)
    fits = plain in (str, int, bool, dict, object, type(None), (int, float)) and isinstance(value, plain)
    return [] if fits else [f"{where} is not {kind}"]


def _typed_dicts(dialect, streaming):
    if dialect == "openai-chat":
        from openai.types.chat import completion_create_params as params

        return params.CompletionCreateParamsStreaming if streaming else params.CompletionCreateParamsNonStreaming
    if dialect == "openai-responses":
        from openai.types.responses import response_create_params as params

        return params.ResponseCreateParamsStreaming if streaming else params.ResponseCreateParamsNonStreaming
    from anthropic.types import message_create_params as params

    return params.MessageCreateParamsStreaming if streaming else params.MessageCreateParamsNonStreaming


def _check_google(body):
    from google.genai import types as genai

    kinds = {
        "systemInstruction": genai.Content,
        "generationConfig": genai.GenerationConfig,
        "toolConfig": genai.ToolConfig,
    }
    kinds |= {"contents": genai.Content, "tools": genai.Tool}
    for name, value in body.items():
        for item in value if isinstance(value, list) else [value]:
            kinds[name].model_validate_json(json.dumps(item))


@cache
def _converse():
    import botocore.session

    return botocore.session.Session().get_service_model("bedrock-runtime").operation_model("Converse").input_shape


def _check_bedrock(body):
    from botocore.validate import validate_parameters

    def with_bytes(pairs):
        return {
            key: base64.b64decode(item, validate=True) if key in ("bytes", "redactedContent") else item
            for key, item in pairs
        }

    validate_parameters(json.loads(json.dumps(body), object_pairs_hook=with_bytes) | {"modelId": "m"}, _converse())


def check_request(dialect, body, own_fields=False):
    """`own_fields` allows what a compatible provider put in its own turn."""
    if dialect == "google":
        _check_google(body)
    elif dialect == "bedrock":
        _check_bedrock(body)
    elif dialect not in ("cohere", "ollama"):
        found = faults(body, _typed_dicts(dialect, body.get("stream")), own_fields)
        assert not found, found
