"""Text as Rust and HTTP see it, where Python's own idea differs."""

import re
from string import ascii_lowercase, ascii_uppercase

from ..frames.scalars import SECRET_REF_PATTERN

WHITE_SPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)
CONTROLS = r"\x00-\x1f\x7f-\x9f"

has_control = re.compile(f"[{CONTROLS}]").search
is_http_token = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+").fullmatch
is_secret_ref = re.compile(SECRET_REF_PATTERN).fullmatch

_TO_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)


def trim(text: str) -> str:
    """A bare `strip()` would also remove U+001C to U+001F."""
    return text.strip(WHITE_SPACE)


def ascii_lower(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(_TO_LOWER)


def pieces(path: str) -> list[str]:
    """What lies between slashes, where anything does."""
    return [piece for piece in path.split("/") if piece]
