"""Reads the golden frames and replays them through the codec."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from .._codec import MAX_FRAME_BYTES, not_json, without_bom
from ..errors import WireError
from ..framing import encode_bytes
from .files import ContractError, as_text, read_bytes
from .snapshot import SIDES

_TODAY = ".today.json"


class Golden(NamedTuple):
    path: Path
    side: str
    data: bytes


def default_folder() -> Path:
    """The goldens inside an installed wheel, or else those of the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "golden" if (package / "golden").is_dir() else package.parents[1] / "golden"


def require_folder(folder: Path) -> None:
    for needed in (folder, folder / "frames"):
        if not needed.is_dir():
            raise ContractError(f"{needed}: no such golden folder")


def read(folder: Path, group: str) -> list[Golden]:
    """The goldens of one group: frames, earlier or refused."""
    return [
        Golden(path, side, read_bytes(path))
        for side in SIDES
        for path in sorted((folder / group / side).glob("*.json"))
        if not path.name.endswith(_TODAY)
    ]


def replay(folder: Path) -> Iterator[str]:
    """A line for each golden that does not hold."""
    for path in sorted(folder.glob("frames/**/*.json")):
        if path.parent.name not in SIDES:
            yield f"{path}: is never replayed; move it to frames/client or frames/server"
    for golden in read(folder, "frames"):
        yield from _written_as(golden, golden.path)
    for golden in read(folder, "earlier"):
        yield from _written_as(golden, golden.path.with_suffix(_TODAY))
    for golden in read(folder, "refused"):
        pointer, outcome = pointer_of(golden), rewrite(golden.side, golden.data)
        if not isinstance(outcome, WireError):
            yield f"{golden.path}: was read, and must be refused"
        elif outcome.path != pointer:
            yield f"{golden.path}: refused at {outcome.path!r}, and must be at {pointer!r}"


def rewrite(side: str, frame: str | bytes) -> bytes | WireError:
    """What we write after reading `frame`, or why we can't read it."""
    try:
        return encode_bytes(SIDES[side].decode(frame, MAX_FRAME_BYTES))
    except WireError as error:
        return error


def pointer_of(refused: Golden) -> str:
    """Where the error must point."""
    beside = refused.path.with_suffix(".pointer")
    return as_text(read_bytes(beside), beside).strip()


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
    return f"differs from byte {at}, {where}"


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


def _written_as(golden: Golden, expected_in: Path) -> Iterator[str]:
    expected, written = read_bytes(expected_in), rewrite(golden.side, golden.data)
    if isinstance(written, WireError):
        yield f"{golden.path}: does not read: {written.refusal.subject}"
    elif cause := difference(expected, written):
        yield f"{expected_in}: {cause}"
