"""Reads and writes JSON without rounding its numbers, which may be amounts of money."""

import re
from decimal import Decimal
from typing import Any

from msgspec import Raw, json


class Spelt(float):
    """A float that is written again as it was read, such as 2.50, 1e400, or one with more digits than it can hold."""

    text: str


NUMBER_TYPES = (int, float, Spelt)


def _as_float(text: str) -> float:
    if repr(number := float(text)) == text:
        return number
    spelt = Spelt(number)
    spelt.text = text
    return spelt


def _as_decimal(text: str) -> Decimal | float:
    """A great length or exponent could make exact arithmetic take minutes."""
    is_vast = len(text) > 200 or re.search(r"[eE][-+]?\d{3}", text)
    return json.decode(text, type=float) if is_vast else Decimal(text)


read_floats = json.Decoder(float_hook=_as_float).decode
read_decimals = json.Decoder(float_hook=_as_decimal).decode
"""For the validator, which takes a Decimal but no subclass of float."""
write_exactly = json.Encoder(decimal_format="number", enc_hook=lambda number: Raw(number.text)).encode


def as_text(value: Any) -> str:
    """A string as it is, and any other value as JSON."""
    return value if type(value) is str else write_exactly(value).decode()
