"""Compares a frame with its golden: a file that holds the frame's exact bytes and a newline."""

from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import orjson

from .._codec import not_json, without_bom
from ..frames.envelope import ClientFrame, ServerFrame
from ..framing import encode_bytes
from .snapshot import ContractError


def assert_golden(
    frame: ClientFrame | ServerFrame, path: str | PathLike[str], update: bool = False
) -> None:
    """Check that the file holds this frame. With `update`, write the file and its folders instead.

    Raises:
        AssertionError: if the file is missing or differs. It says where, and shows no value.
        ContractError: if the file can't be read or written.
    """
    file, data = Path(path), encode_bytes(frame)
    try:
        if update:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data + b"\n")
        elif cause := difference(file.read_bytes(), data) if file.exists() else "no such file":
            raise AssertionError(f"{path}: {cause}\nTo write this frame there, pass update=True.")
    except OSError as error:
        raise ContractError(f"{path}: {error.strerror}") from None


def difference(stored: bytes, frame: bytes) -> str | None:
    """How a golden file differs from a frame's bytes. It shows no value: one may be a token."""
    if stored == frame + b"\n":
        return None
    if without_bom(stored) != stored:
        return "starts with a byte order mark (BOM); save it without one"
    if stored.strip() == frame:
        return "must be the frame and one LF, with no CRLF or blank line"
    at = next(at for at in count() if stored[at : at + 1] != frame[at : at + 1])
    try:
        pointer = _first_change(orjson.loads(stored), orjson.loads(frame))
    except orjson.JSONDecodeError as error:
        return not_json(error)
    where = "only in layout or key order" if pointer is None else f"at {pointer!r}"
    return f"differs from byte {at + 1}, {where}"


def _first_change(old: Any, new: Any) -> str | None:
    """The pointer to the first value that differs, if any does."""
    if isinstance(old, list) and isinstance(new, list):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return None if type(old) is type(new) and old == new else ""
    for key in new | old:
        rest = _first_change(old[key], new[key]) if key in old and key in new else ""
        if rest is not None:
            return f"/{key}{rest}"
    return None
