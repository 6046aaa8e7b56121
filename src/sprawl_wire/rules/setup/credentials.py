"""Recognises text that is probably a key, in time linear in its length."""

import re
from collections import Counter
from functools import lru_cache

from ..text import ascii_lower

_ALPHANUMERIC, _BASE64_URL, _HEX = "A-Za-z0-9", "A-Za-z0-9_=-", "0-9a-f"
_KEY_SHAPES = [  # prefix, alphabet, least length with the prefix
    ("sk-ant-", _BASE64_URL, 24),
    ("sk-proj-", _BASE64_URL, 24),
    ("sk-or-v1-", _HEX, 40),
    ("sk-ai-v1-", _HEX, 40),
    ("ghp_", _ALPHANUMERIC, 36),
    ("gho_", _ALPHANUMERIC, 36),
    ("glpat-", _BASE64_URL, 20),
    ("gsk_", _ALPHANUMERIC, 32),
    ("xoxb-", _ALPHANUMERIC, 24),
    ("AKIA", "A-Z0-9", 16),
    ("AIza", _BASE64_URL, 35),
]
_KEY_SHAPE = re.compile(
    "|".join(f"{prefix}[{chars}]{{{least - len(prefix)}}}" for prefix, chars, least in _KEY_SHAPES)
)
has_key_shape, starts_as_a_key = _KEY_SHAPE.search, _KEY_SHAPE.match

_has_marker = re.compile(
    "secret|token|key|password|passwd|credential|auth|session|cookie|private|signature"
).search
_long_runs = re.compile("[A-Za-z0-9_+/-]{20,}").finditer
_is_mixed = re.compile("(?=.*?[A-Z])(?=.*?[a-z])(?=.*?[0-9])").match
_is_long_hex = re.compile("[0-9A-Fa-f]{32,}").fullmatch
_PADDING = "[\t\n\f\r \"']*+"
_label_backwards = re.compile(f"{_PADDING}[=:]{_PADDING}([A-Za-z0-9_.-]+)").match

_RANDOM_MILLIBITS = 3500
_HEX_MILLIBITS = 3100


def reads_as_credential(text: str) -> bool:
    """Whether `text` holds a known key shape, a random-looking run, or hex labelled as a secret."""
    if has_key_shape(text):
        return True
    backwards = ""
    for found in _long_runs(text):
        run = found[0]
        if _is_mixed(run) and entropy(run) >= _RANDOM_MILLIBITS:
            return True
        if _is_long_hex(run):
            # Matching labels forwards would try every start of a long name.
            backwards = backwards or text[::-1]
            label = _label_backwards(backwards, len(text) - found.start())
            if label and names_a_secret(label[1][::-1]) and entropy(run) >= _HEX_MILLIBITS:
                return True
    return False


def names_a_secret(name: str) -> bool:
    return _has_marker(ascii_lower(name)) is not None


def entropy(run: str) -> int:
    """Whole millibits a byte, in a city's integer arithmetic, so that borderline text agrees."""
    length = len(run)
    whole = _log2(length)
    total = sum(count * (whole - _log2(count)) for count in Counter(run).values())
    return total * 1000 // 1024 // length


@lru_cache(maxsize=256)
def _log2(number: int) -> int:
    """With ten fraction bits."""
    result = number.bit_length() - 1
    mantissa = (number << 32) >> result
    for _ in range(10):
        mantissa = mantissa * mantissa >> 32
        bit = mantissa >> 33
        mantissa >>= bit
        result = result * 2 + bit
    return result
