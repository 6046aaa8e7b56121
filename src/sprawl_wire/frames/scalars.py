"""Numbers, checked text, and the enums that several topics share."""

import re
from enum import StrEnum, auto
from os import urandom
from typing import TypeAlias

from .._codec import Named, RawJson, integer, text, text_at

u32: TypeAlias = Named[int, integer("u32", bits=32)]
u64: TypeAlias = Named[int, integer("u64", bits=64)]

Window: TypeAlias = Named[int, integer("Window", bits=64, least=1)]
"""How many tokens a model's context holds."""

Ceiling: TypeAlias = Named[int, integer("Ceiling", bits=64, least=1)]
"""The most tokens that one answer may have."""

ProviderName: TypeAlias = Named[str, text("ProviderName")]
"""An endpoint's name. The wire takes any text, and the rules check the name later."""

B3Hash: TypeAlias = Named[str, text("B3Hash", "[0-9a-f]{64}", "64 lower-case hex digits")]
GitOid: TypeAlias = Named[str, text("GitOid", "[0-9a-f]{40}", "40 lower-case hex digits")]

_IDEM_PATTERN = "idem1-[0-9a-f]{32}"
IdemKey: TypeAlias = Named[
    str, text("IdemKey", _IDEM_PATTERN, "idem1- and 32 lower-case hex digits, as new_idem() gives")
]
"""Names one action, so that a retry does not repeat it."""

RunId: TypeAlias = Named[
    str,
    text("RunId", "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", "a hyphenated lower-case UUID"),
]

SECRET_REF_PATTERN = "secret:[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+"
SecretRef: TypeAlias = Named[
    str,
    text("SecretRef", SECRET_REF_PATTERN, "a reference like secret:realm/name, never a key itself"),
]
"""Where a secret is kept. The secret itself has no form on the wire."""

AccountId: TypeAlias = Named[str, text("AccountId", "[a-z0-9]+", "one or more of a-z and 0-9")]

# A decimal from 1 to 4294967295, a digit of that limit at a time.
_NODE = (
    "(?:[1-9][0-9]{0,8}|[1-3][0-9]{9}|4[01][0-9]{8}|42[0-8][0-9]{7}|429[0-3][0-9]{6}"
    "|4294[0-8][0-9]{5}|42949[0-5][0-9]{4}|429496[0-6][0-9]{3}|4294967[01][0-9]{2}"
    "|42949672[0-8][0-9]|429496729[0-5])"
)
NodeId: TypeAlias = Named[
    str,
    text(
        "NodeId",
        rf"{_NODE}(?:\.{_NODE}){{0,9}}",
        "1 to 10 numbers from 1 to 4294967295 joined by dots, with no leading zero",
    ),
]
"""A node of a city's roadmap, such as `1.4.2`."""

_NEVER = r"/\\:\x00-\x1f\x7f-\x9f"
_NEVER_LAST = r". \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_SEGMENT = f"[^{_NEVER}]*[^{_NEVER}{_NEVER_LAST}]"
Address: TypeAlias = Named[
    str,
    text(
        "Address",
        f"{_SEGMENT}(?:/{_SEGMENT})*",
        "segments joined by /, none empty or ending in a dot or white space, "
        "with no backslash, colon or control character",
    ),
]
"""A place in a city."""

Raw: TypeAlias = RawJson


def new_idem() -> str:
    """A random `IdemKey`. Make one for each action, and send the same one on a retry."""
    return f"idem1-{urandom(16).hex()}"


def idem_in(body: RawJson) -> str | None:
    """The `idem` of an untyped object, if it has one that is an `IdemKey`."""
    idem = text_at(body, "idem")
    return idem if idem and re.fullmatch(_IDEM_PATTERN, idem) else None


class DialectKind(StrEnum):
    """The API that an endpoint speaks: messages, chat or responses."""

    ANTHROPIC = auto()
    OPEN_AI = auto()
    OPEN_AI_RESPONSES = auto()


class ModelTag(StrEnum):
    """The role that a model is chosen for."""

    MAIN = auto()
    DIGEST = auto()
    TRANSCRIBE = auto()
    OCR = auto()


class InputKinds(StrEnum):
    """What a model can be sent."""

    TEXT = auto()
    TEXT_IMAGE = auto()
