"""Reads the golden frames and replays them through the codec."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from .._codec import MAX_FRAME_BYTES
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
        beside = golden.path.with_suffix(".pointer")
        pointer = as_text(read_bytes(beside), beside).strip()
        outcome = rewrite(golden.side, golden.data)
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


def _written_as(golden: Golden, expected_in: Path) -> Iterator[str]:
    expected, written = read_bytes(expected_in), rewrite(golden.side, golden.data)
    if isinstance(written, WireError):
        yield f"{golden.path}: does not read: {written.refusal.subject}"
    elif expected.rstrip() == written and expected != written + b"\n":
        yield f"{expected_in}: must end in one LF, with no CRLF or blank line"
    elif expected != written + b"\n":
        at = next(at for at in count() if expected[at : at + 1] != (written + b"\n")[at : at + 1])
        ours = written[max(0, at - 20) : at + 40].decode(errors="ignore")
        yield f"{expected_in}: differs from byte {at}, around which we write: {ours}"
