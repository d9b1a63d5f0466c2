"""Types as answer schemas, and functions as tools."""

import asyncio
import dataclasses
import datetime
import decimal
import enum
import functools
import pathlib
import pickle
import typing

import msgspec
import pydantic
import pytest

from llmvendor import InvalidOutput, InvalidRequest, Request, Tool, User
from llmvendor.testing import FakeLLM, cut_off, tool_call
from support import chat, offline, plan_of, run_python
from test_schemas import openai_format


@dataclasses.dataclass
class Line:
    price: decimal.Decimal
    count: int = 1


@dataclasses.dataclass
class Invoice:
    due: datetime.date
    lines: list[Line]


class InvoiceStruct(msgspec.Struct):
    due: datetime.date
    lines: list[Line]


class InvoiceDict(typing.TypedDict):
    due: datetime.date
    lines: list[Line]


class InvoiceModel(pydantic.BaseModel):
    due: datetime.date
    lines: list[Line]


KINDS = [Invoice, InvoiceStruct, InvoiceDict, InvoiceModel]
GIVEN = '{"due": "2027-01-02", "lines": [{"price": "0.10", "count": null}]}'


@pytest.mark.parametrize("kind", KINDS)
def test_an_answer_is_a_value_of_the_type(kind):
    request, llm = Request([User("x")], response_schema=kind), FakeLLM(GIVEN, GIVEN, GIVEN, cut_off("{"))
    wanted = kind(due=datetime.date(2027, 1, 2), lines=[Line(decimal.Decimal("0.10"))])
    assert llm.complete(request).structured == llm.stream(request).response.structured == wanted
    assert asyncio.run(llm.acomplete(pickle.loads(pickle.dumps(request)))).structured == wanted
    assert llm.complete(request).structured is None
    sent = openai_format(kind)
    assert (sent["strict"], sent["schema"]["required"], list(sent["schema"]["$defs"])) == (
        True,
        ["due", "lines"],
        ["Line"],
    )


@dataclasses.dataclass
class Folder:
    invoice: InvoiceModel


def test_types_that_hold_others():
    invoice = {"due": "2027-01-02", "lines": []}
    for kind, given, inner in (
        (list[Invoice], [invoice], lambda value: value[0]),
        (list[InvoiceModel], [invoice], lambda value: value[0]),
        (Folder, {"invoice": invoice}, lambda value: value.invoice),
        (Invoice | None, invoice, lambda value: value),
    ):
        assert inner(FakeLLM(given).complete(Request([User("x")], response_schema=kind)).structured).due.year == 2027


def test_a_typed_request_is_stored_with_its_schema():
    request = Request(
        [User("x")], tools=[tool := Tool.from_function(google)], tool_choice=tool, response_schema=Invoice
    )
    stored = Request.from_json(request.to_json())
    assert (stored.response_schema["required"], stored.tool_choice.name) == (["due", "lines"], "google")


class Sku(pydantic.BaseModel):
    code: str

    @pydantic.field_validator("code")
    @classmethod
    def known(cls, code):
        raise ValueError(f"{code!r} is not in the catalogue")


@pytest.mark.parametrize(
    ("kind", "given", "words"),
    [
        *((kind, {"due": "private", "lines": []}, r"at \$\.due: .*date") for kind in KINDS),
        (Sku, {"code": "private"}, r"at \$\.code: .*is not in the catalogue"),
    ],
)
def test_what_the_type_itself_refuses_is_invalid_output(kind, given, words):
    with pytest.raises(InvalidOutput, match=words) as caught:
        FakeLLM(given).complete(Request([User("x")], response_schema=kind))
    assert "private" not in str(caught.value)
    assert "private" in caught.value.raw


def test_a_type_with_no_json_form_is_refused():
    for kind in (type("Opaque", (), {}), typing.Callable[[], int], Invoice(datetime.date.min, [])):
        with pytest.raises(InvalidRequest):
            FakeLLM().complete(Request([User("x")], response_schema=kind))


def test_pydantic_is_not_imported_for_other_types():
    code = """
import dataclasses, sys, llmvendor
def f(a: int): ...
llmvendor.Tool.from_function(f)
llmvendor.check_schema(dataclasses.make_dataclass("A", [("a", int)]))
print("pydantic" in sys.modules)
"""
    assert run_python(code).stdout == "False\n"


class Unit(enum.Enum):
    CELSIUS = "c"


def google(city: str, days: int = 3):
    """Get the weather.

    Args:
        city (str): The city,
            in English.
        days: How many: at most 7.
    """


def numpy(city: str, days: int = 3):
    """Get the weather.

    Parameters
    ----------
    city : str
        The city,
        in English.
    days
        How many: at most 7.
    """


def sphinx(city: "str", days: int = 3) -> "NeverImported":  # noqa: F821
    """Get the weather.

    :param str city: The city,
        in English.
    :param days: How many: at most 7.
    :type days: int
    """


def annotated(
    city: typing.Annotated[str, "The city, in English."],
    days: typing.Annotated[int, msgspec.Meta(description="How many: at most 7.")] = 3,
):
    """Get the weather."""


@pytest.mark.parametrize("function", [google, numpy, sphinx, annotated])
def test_a_tool_comes_from_a_signature_and_a_docstring(function):
    properties = {
        "city": {"type": "string", "description": "The city, in English."},
        "days": {"type": "integer", "description": "How many: at most 7.", "default": 3},
    }
    schema = {"type": "object", "properties": properties, "required": ["city"], "additionalProperties": False}
    assert Tool.from_function(function) == Tool(function.__name__, "Get the weather.", schema, function)


def test_other_kinds_of_function():
    class Shop:
        def find(self, path: pathlib.Path, unit: Unit = Unit.CELSIUS, *rest, user: str): ...

    def fielded(count: int = pydantic.Field(2, ge=1), name: str = pydantic.Field(description="d")): ...

    tool = Tool.from_function(functools.partial(Shop().find, user="ada"))
    assert (tool.name, tool.description, list(tool.input_schema["properties"])) == ("find", "", ["path", "unit"])
    schema = Tool.from_function(fielded).input_schema
    assert (schema["required"], schema["properties"]["count"]["minimum"]) == (["name"], 1)
    assert Tool.from_function(lambda: 1, name="one", description="d").input_schema["properties"] == {}

    def opaque(shop: Shop): ...

    def unknown(a: "Missing"): ...  # noqa: F821

    for function, words in ((lambda: 1, "name="), (opaque, "Shop"), (unknown, "Missing"), (3, "signature")):
        with pytest.raises(InvalidRequest, match=words):
            Tool.from_function(function)


def test_a_paragraph_after_the_arguments_stays_in_the_description():
    def pay(amount: int):
        """Pays an invoice.

        Args:
            amount: In cents.

        Never call it twice.
        """

    tool = Tool.from_function(pay)
    assert tool.description == "Pays an invoice.\n\nNever call it twice."
    assert tool.input_schema["properties"]["amount"]["description"] == "In cents."


LONG = "1.123456789012345678"
AMOUNTS = [
    LONG,
    "0.12345678901234567",
    "9999999999999999.9",
    "-12345678901234567.25",
    "19.90",
    "1.23456789012345678E+30",
]


@dataclasses.dataclass
class Payment:
    amount: decimal.Decimal
    memo: str = ""


class PaymentModel(pydantic.BaseModel):
    amount: decimal.Decimal
    memo: str = ""


@pytest.mark.parametrize("kind", [Payment, PaymentModel, Line | Payment])
@pytest.mark.parametrize("amount", AMOUNTS)
@pytest.mark.parametrize(
    "form", ['{"amount":%s}', '{"amount":1,"amount":%s}', '{"result":{"amount":%s}}', 'Here: {"amount":%s}.']
)
def test_a_decimal_keeps_its_digits_wherever_it_is_found(kind, amount, form):
    response = FakeLLM(form % amount).complete(Request([User("x")], response_schema=kind))
    assert (str(response.structured.amount), response.structured_json) == (amount, f'{{"amount":{amount}}}')


@pytest.mark.parametrize("amount", [LONG, "19.90"])
def test_a_decimal_keeps_its_digits_beside_a_null_of_strict_mode(amount):
    llm, _ = offline(plan_of("openai-chat", model="gpt-5.5"), chat(f'{{"amount":{amount},"memo":null}}'))
    assert str(llm.complete(Request([User("x")], response_schema=Payment)).structured.amount) == amount


@pytest.mark.parametrize("amount", AMOUNTS)
def test_a_decimal_keeps_its_digits_in_arguments_that_come_as_an_object(amount):
    def pay(amount: decimal.Decimal): ...

    call = f'{{"type":"tool_use","id":"i","name":"pay","input":{{"amount":{amount}}}}}'
    llm, _ = offline("anthropic", f'{{"content":[{call}],"stop_reason":"tool_use"}}'.encode())
    response = llm.complete(Request([User("x")], tools=[Tool.from_function(pay)]))
    [made] = response.tool_calls
    assert (made.arguments_json, made.arguments) == (f'{{"amount":{amount}}}', {"amount": float(amount)})
    assert call in response.assistant_turn.to_json()


@pytest.mark.parametrize("kind", [Payment, PaymentModel])
@pytest.mark.parametrize("word", ["NaN", "sNaN", "-Infinity", "inf"])
def test_a_decimal_is_finite(kind, word):
    with pytest.raises(InvalidOutput):
        answer_as(kind, f'{{"amount": "{word}"}}')
    assert answer_as(kind, f'{{"amount": 1, "memo": "{word}"}}').memo == word


@dataclasses.dataclass
class Mixed:
    amounts: dict[str, list[decimal.Decimal | None]]
    pair: tuple[float, decimal.Decimal]
    either: float | str
    anything: dict[str, typing.Any]


@pytest.mark.parametrize("kind", [Mixed, pydantic.RootModel[Mixed]])
def test_only_a_decimal_s_number_is_read_as_one(kind):
    text = '{"amounts": {"a": [null, N]}, "pair": [N, N], "either": N, "anything": {"a": N}}'.replace("N", LONG)
    answer, exact, near = answer_as(kind, text), decimal.Decimal(LONG), float(LONG)
    assert repr(getattr(answer, "root", answer)) == repr(Mixed({"a": [None, exact]}, (near, exact), near, {"a": near}))


def test_two_spellings_of_a_number_are_one_answer():
    assert answer_as({"type": "object"}, '```json\n{"a": 0.1}\n``` or {"a": 1e-001}') == {"a": 0.1}


def test_numbers_that_were_looked_for_are_floats_in_a_plain_answer():
    response = FakeLLM('So: {"a": 1.50, "b": 1e2}').complete(Request([User("x")], response_schema={"type": "object"}))
    assert [(value, type(value)) for value in response.structured.values()] == [(1.5, float), (100, float)]


@dataclasses.dataclass
class Person:
    first_name: str | None = None
    age: int | None = None


class PersonModel(pydantic.BaseModel):
    first_name: str | None = None
    age: int | None = None


def answer_as(kind, text):
    return FakeLLM(text).complete(Request([User("x")], response_schema=kind)).structured


@pytest.mark.parametrize("kind", [Person, PersonModel])
@pytest.mark.parametrize("text", ['{"who": "Al"}', '{"FirstName": "Al", "age": 3}', '{"first name": "Al", "age": 3}'])
def test_a_misnamed_field_is_not_taken_for_a_missing_one(kind, text):
    with pytest.raises(InvalidOutput, match='those allowed are "first_name", "age"'):
        answer_as(kind, text)
    with pytest.raises(InvalidOutput, match=r'at \$\[1\]: .*those allowed are "first_name", "age"'):
        answer_as(list[kind], f"[{{}}, {text}]")


@pytest.mark.parametrize("kind", [Person, PersonModel])
@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("{}", {}),
        ('{"age": 3, "note": "x"}', {"age": 3}),
        ('{"person": {"first_name": "Al"}}', {"first_name": "Al"}),
    ],
)
def test_a_class_with_only_defaults_gets_what_was_meant(kind, text, fields):
    assert answer_as(kind, text) == kind(**fields)


@pytest.mark.parametrize("kind", [Person, PersonModel])
def test_a_call_is_invalid_if_an_argument_s_class_would_drop_a_key(kind):
    def delete(where: list[kind]): ...

    request = Request([User("x")], tools=[Tool.from_function(delete)])
    with pytest.raises(InvalidOutput, match=r"at \$.where\[0\]: it has a property that is not allowed"):
        FakeLLM(tool_call("delete", {"where": [{"age": 3, "older": True}]})).complete(request)


class Aliased(pydantic.BaseModel, populate_by_name=True):
    first_name: str | None = pydantic.Field(None, alias="firstName")


class Chosen(pydantic.BaseModel):
    first_name: str | None = pydantic.Field(None, validation_alias=pydantic.AliasChoices("name", "first_name"))


class Renaming(pydantic.BaseModel):
    name: str | None = None

    @pydantic.model_validator(mode="before")
    @classmethod
    def renamed(cls, given):
        return {"name": given["first_name"]}


@pytest.mark.parametrize("kind", [Aliased, Chosen, Renaming])
def test_a_name_that_pydantic_takes_is_not_misnamed(kind):
    assert list(answer_as(kind, '{"first_name": "Al"}').model_dump().values()) == ["Al"]


def test_a_misnamed_field_s_fault_points_into_the_schema():
    with pytest.raises(InvalidOutput, match=r"\(#/properties\)$"):
        answer_as(Person, '{"who": "Al"}')
