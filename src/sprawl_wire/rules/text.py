"""Text as Rust and HTTP see it, where Python's own idea differs."""

import re
from string import ascii_lowercase, ascii_uppercase
from typing import TypeGuard

from ..frames.scalars import SECRET_REF_PATTERN

U64_MAX = 2**64 - 1
WHITE_SPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)
CONTROLS = r"\x00-\x1f\x7f-\x9f"
SURROGATES = r"\ud800-\udfff"

has_control = re.compile(f"[{CONTROLS}]").search
is_http_token = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+").fullmatch
is_secret_ref = re.compile(SECRET_REF_PATTERN).fullmatch
has_secret_ref = re.compile(SECRET_REF_PATTERN).search

_has_surrogate = re.compile(f"[{SURROGATES}]").search
# Any number of leading zeros, and then no more digits than a u64 has.
_digits = re.compile(r"\+?(?=[0-9])0*+([0-9]{0,20})").fullmatch
_TO_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)


def is_text(value: object) -> TypeGuard[str]:
    """A `str` that UTF-8 can carry, so one with no lone surrogate."""
    return isinstance(value, str) and (value.isascii() or not _has_surrogate(value))


def trim(text: str) -> str:
    """A bare `strip()` would also remove U+001C to U+001F."""
    return text.strip(WHITE_SPACE)


def ascii_lower(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(_TO_LOWER)


def whole_number(text: str, most: int = U64_MAX) -> int | None:
    """ASCII digits after an optional `+`, if they are at most `most`. `int()` accepts much more."""
    if (digits := _digits(text)) is None:
        return None
    number = int(digits[1] or 0)
    return number if number <= most else None


def pieces(path: str) -> list[str]:
    """The parts between slashes, without the empty ones."""
    return [piece for piece in path.split("/") if piece]
