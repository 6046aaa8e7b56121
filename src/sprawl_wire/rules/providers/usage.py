"""Turns a provider's count of tokens into the one form that a ledger keeps.

Every token that the provider bills is counted once, whichever key it is reported under.
"""

from collections.abc import Iterable, Mapping
from math import ceil

from ..._codec import codec_of
from ...errors import mismatch
from ...frames.payloads.calls import Usage
from ...frames.scalars import DialectKind
from ..text import U64_MAX

_READ = "read a provider's usage"
_FACE = codec_of(DialectKind)
_OBJECT = (dict, Mapping)  # `dict` comes first because it is much quicker to test.
_POINTERS = {  # To the input, the output, the cache reads and the cache writes.
    DialectKind.ANTHROPIC: (
        ["input_tokens"],
        ["output_tokens"],
        ["cache_read_input_tokens"],
        ["cache_creation_input_tokens"],
    ),
    DialectKind.OPEN_AI: (
        ["prompt_tokens"],
        ["completion_tokens"],
        [
            "prompt_tokens_details/cached_tokens",
            "prompt_cache_hit_tokens",
            "num_cached_tokens",
            "cached_tokens",
            "cache_read_input_tokens",
        ],
        [
            "prompt_tokens_details/cache_write_tokens",
            "prompt_tokens_details/cache_creation_input_tokens",
            "cache_creation_input_tokens",
        ],
    ),
    DialectKind.OPEN_AI_RESPONSES: (
        ["input_tokens"],
        ["output_tokens"],
        ["input_tokens_details/cached_tokens"],
        ["input_tokens_details/cache_write_tokens"],
    ),
}

USAGE_KEYS = {"iterations", "total_tokens", "prompt_audio_seconds"}.union(
    pointer.split("/")[0] for counts in _POINTERS.values() for count in counts for pointer in count
)
"""Every key of a usage that `read_usage` looks at."""


def read_usage(face: DialectKind, usage: object) -> Usage:
    """Read the parsed JSON of a provider's `usage`. The result's input is the whole prompt.

    Raises:
        WireError: `E_WIRE_MISMATCH` if `usage` has neither the input nor the output of this
            dialect, or a count is not a number from 0 to 2^64-1.
    """
    face = _FACE.read(face)
    if not isinstance(usage, Mapping):
        raise mismatch(_READ, "", "expected an object")
    counts, is_messages = _counts(face, usage, ""), face is DialectKind.ANTHROPIC
    if is_messages and isinstance(passes := usage.get("iterations"), list) and passes:
        # The counts at the top leave out passes such as a compaction, which are billed too.
        rows = (_counts(face, row, f"/iterations/{n}") for n, row in enumerate(passes))
        counts = list(map(_sum_of_stated, zip(*rows, strict=True)))

    prompt, output, read, written = counts[0] or 0, counts[1] or 0, counts[2], counts[3]
    if is_messages or (read or 0) > prompt:  # Then the input leaves out what the cache held.
        prompt += (read or 0) + (written or 0)
    unreported = max((_count(usage, "total_tokens", "") or 0) - prompt - output, 0)
    if usage.get("prompt_audio_seconds") is None:
        output += unreported  # Gemini and xAI show reasoning only in the total.
    else:
        prompt += unreported  # Mistral shows a prompt's audio only in the total.
    if max(prompt, output) > U64_MAX:
        raise mismatch(_READ, "", "its counts add up to more than 2^64-1")
    return Usage(
        input_tokens=prompt,
        output_tokens=output,
        cache_read_tokens=read,
        cache_write_tokens=written,
        dialect=face,
    )


def _counts(face: DialectKind, usage: object, path: str) -> list[int | None]:
    """The four counts, with None for one that is not stated. Of several keys, the largest wins."""
    counts = []
    for pointers in _POINTERS[face]:
        stated = [count for each in pointers if (count := _count(usage, each, path)) is not None]
        counts.append(max(stated, default=None))
    if counts[:2] == [None, None]:
        cause = f"it has neither {_POINTERS[face][0][0]} nor {_POINTERS[face][1][0]}"
        raise mismatch(_READ, path, cause, "Pass the usage object of an answer in this dialect.")
    return counts


def _count(value: object, pointer: str, path: str) -> int | None:
    for key in pointer.split("/"):
        if not isinstance(value, _OBJECT) or (value := value.get(key)) is None:
            return None
    if (type(value) is int or type(value) is float) and 0 <= value <= U64_MAX:
        return ceil(value)
    raise mismatch(_READ, f"{path}/{pointer}", "expected a number from 0 to 2^64-1")


def _sum_of_stated(counts: Iterable[int | None]) -> int | None:
    stated = [count for count in counts if count is not None]
    return sum(stated) if stated else None
