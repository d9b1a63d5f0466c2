"""Reads and writes JSON without rounding its numbers, which may be amounts of money."""

from decimal import Decimal

from msgspec import json

_MOST_DIGITS = 200


def _as_written(text: str) -> Decimal | float:
    """An exponent or a great length could make exact arithmetic take minutes."""
    return Decimal(text) if len(text) <= _MOST_DIGITS and "e" not in text.lower() else json.decode(text, type=float)


def float_if_exact(text: str) -> Decimal | float:
    number = _as_written(text)
    return float(number) if Decimal(repr(float(number))) == number else number


read_exactly = json.Decoder(float_hook=_as_written).decode
write_exactly = json.Encoder(decimal_format="number").encode
