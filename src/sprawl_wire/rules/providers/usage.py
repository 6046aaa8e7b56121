"""Turns each dialect's count of tokens into the one form that a ledger keeps."""

from collections.abc import Mapping

from ..._codec import codec_of
from ...errors import ErrorCode, WireError
from ...frames.payloads.calls import Usage
from ...frames.scalars import DialectKind
from ..text import U64_MAX

_FACE = codec_of(DialectKind)
_POINTERS = {  # To the input, the output, the cache reads and the cache writes.
    DialectKind.ANTHROPIC: (
        "input_tokens",
        "output_tokens",
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
    ),
    DialectKind.OPEN_AI: (
        "prompt_tokens",
        "completion_tokens",
        "prompt_tokens_details/cached_tokens",
        None,
    ),
    DialectKind.OPEN_AI_RESPONSES: (
        "input_tokens",
        "output_tokens",
        "input_tokens_details/cached_tokens",
        "input_tokens_details/cache_write_tokens",
    ),
}


def read_usage(face: DialectKind, usage: object) -> Usage:
    """Read the parsed JSON of a provider's `usage`. The result's input is the whole prompt.

    A missing or null count is 0 for input and output, and unreported for the cache.

    Raises:
        WireError: `E_WIRE_MISMATCH` if `usage` is no object, or a count is no u64.
    """
    face = _FACE.read(face)
    if not isinstance(usage, Mapping):
        raise _unreadable("", "expected an object")
    prompt, output, read, written = (_count(usage, pointer) for pointer in _POINTERS[face])
    prompt = prompt or 0
    if face is DialectKind.ANTHROPIC:  # Its input leaves out what the cache held.
        prompt += (read or 0) + (written or 0)
        if prompt > U64_MAX:
            raise _unreadable("/input_tokens", "with the cache counts, it is over 2^64-1")
    return Usage(
        input_tokens=prompt,
        output_tokens=output or 0,
        cache_read_tokens=read,
        cache_write_tokens=written,
        dialect=face,
    )


def _count(value: object, pointer: str | None) -> int | None:
    if pointer is None:
        return None
    for key in pointer.split("/"):
        value = value.get(key) if isinstance(value, Mapping) else None
    if value is None or (type(value) is int and 0 <= value <= U64_MAX):
        return value
    raise _unreadable(f"/{pointer}", "expected a whole number from 0 to 2^64-1")


def _unreadable(path: str, cause: str) -> WireError:
    recovery = "Pass the usage object of an answer in this dialect."
    return WireError(ErrorCode.E_WIRE_MISMATCH, "read a provider's usage", path, cause, recovery)
