"""Recognises text that is probably a key, in time linear in its length."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from ..._codec import Model
from ...errors import invalid
from ..text import ascii_lower, trim

USE_A_REFERENCE = (
    "Give a key as the endpoint's secret or as a header's whole value, "
    "in the form secret:realm/name, which names a stored secret."
)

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
has_key_shape = _KEY_SHAPE.search

_has_marker = re.compile(
    "secret|token|key|password|passwd|credential|auth|session|cookie|private|signature"
).search
_long_runs = re.compile("[A-Za-z0-9_+/-]{20,}").finditer
_is_mixed = re.compile("(?=.*?[A-Z])(?=.*?[a-z])(?=.*?[0-9])").match
_is_long_hex = re.compile("[0-9A-Fa-f]{32,}").fullmatch
_PADDING = "[\t\n\f\r \"']*+"
_label_backwards = re.compile(f"{_PADDING}[=:]{_PADDING}([A-Za-z0-9_.-]+)").match
_loose_pairs = re.compile(r"""(?<![\w-])([\w-]++)["']?\s*+:\s*+["']?([^\s"',{}\[\]]++)""").findall

_CREDENTIAL_HEADER_WORDS = frozenset(
    ["authorization", "auth", "cookie", "key", "apikey", "token", "secret", "password"]
)
_SECRET_KEY_ENDINGS = (
    "apikey",
    "accesskey",
    "accesstoken",
    "authtoken",
    "sessiontoken",
    "authorization",
    "secret",
    "password",
)

_RANDOM_MILLIBITS = 3500
_HEX_MILLIBITS = 3100


def reads_as_credential(text: str) -> bool:
    """Whether `text` holds a known key shape, a random-looking run, or hex labelled as a secret."""
    if has_key_shape(text):
        return True
    backwards = ""
    for found in _long_runs(text):
        run = found[0]
        if _is_random(run):
            return True
        if is_hex_key(run):
            # Matching labels forwards would try every start of a long name.
            backwards = backwards or text[::-1]
            label = _label_backwards(backwards, len(text) - found.start())
            if label and names_a_secret(label[1][::-1]):
                return True
    return False


def has_random_run(text: str) -> bool:
    return any(_is_random(found[0]) for found in _long_runs(text))


def is_hex_key(text: str) -> bool:
    """Whether all of `text` is a long run of varied hex digits, as many providers' keys are."""
    return _is_long_hex(text) is not None and entropy(text) >= _HEX_MILLIBITS


def names_a_secret(name: str) -> bool:
    """For a label or a query's parameter, where any mention of a secret counts."""
    return _has_marker(ascii_lower(name)) is not None


def is_credential_header(name: str) -> bool:
    """By its last word, so `X-Auth-Token` is one and `X-Token-Budget` is not."""
    return ascii_lower(name).replace("_", "-").rpartition("-")[2] in _CREDENTIAL_HEADER_WORDS


def holds_credential(value: object, is_suspect: bool = False) -> bool:
    """Whether a request's parsed body has a credential under a key that is named for one.

    `api_key` may hold no text at all. `eos_token` is only suspect, so what it holds is scanned.
    """
    if isinstance(value, str):
        return is_suspect and reads_as_credential(value)
    if isinstance(value, list):
        return any(holds_credential(item, is_suspect) for item in value)
    for key, inner in value.items() if isinstance(value, dict) else ():
        name = ascii_lower(key).replace("-", "").replace("_", "")
        is_secret = name.endswith(_SECRET_KEY_ENDINGS)
        if is_secret and (type(inner) in (int, float) or (type(inner) is str and trim(inner))):
            return True
        may_be_secret = name.endswith(("token", "key")) and name != "promptcachekey"
        if holds_credential(key, is_suspect):
            return True
        if holds_credential(inner, is_suspect or is_secret or may_be_secret):
            return True
    return False


def mistyped_json_holds_credential(text: str) -> bool:
    """As `holds_credential`, for text that was meant as JSON and has a slip such as 'quotes'."""
    pairs = _loose_pairs(text) if trim(text).startswith(("{", "[")) else ()
    return any(holds_credential({key: value}) for key, value in pairs)


def refuse_key_shapes(action: str, path: str, model: Model) -> None:
    """Raise `WireError` if any text of `model` holds a known key shape. `path` is the model's."""
    # One search of the JSON clears nearly every model. Only a match needs its field found.
    if not has_key_shape(model.model_dump_json()):
        return
    found = (where for where, text in _texts(path, model.model_dump()) if has_key_shape(text))
    cause = "it holds what looks like a key, and the ledger would keep its text"
    raise invalid(action, next(found, path), cause, USE_A_REFERENCE)


def _texts(path: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield path, str(key)  # Before its value, whose path would repeat it.
            yield from _texts(f"{path}/{key}", inner)


def _is_random(run: str) -> bool:
    return _is_mixed(run) is not None and entropy(run) >= _RANDOM_MILLIBITS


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
