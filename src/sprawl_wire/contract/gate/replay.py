"""Replays this library's own goldens through the codec. A golden's folder names its side."""

from collections.abc import Iterator
from pathlib import Path

from ..._codec import MAX_FRAME_BYTES
from ...errors import WireError
from ...framing import encode_bytes
from ..goldens import difference
from ..snapshot import SIDES

GROUPS = "frames", "earlier", "refused"
_TODAY = ".today.json"


def goldens_in(folder: Path, *groups: str) -> list[Path]:
    paths = (path for group in groups for path in (folder / group).rglob("*.json"))
    return sorted(path for path in paths if not path.name.endswith(_TODAY))


def failures(folder: Path) -> Iterator[str]:
    """A line for each golden that does not hold."""
    for group in GROUPS:
        for path in goldens_in(folder, group):
            if cause := _failure(group, path):
                yield f"{path}: {cause}"


def _failure(group: str, path: Path) -> str | None:
    if path.parent.name not in SIDES:
        return f"can't be replayed; move it to {group}/client or {group}/server"
    outcome = rewrite(path.parent.name, path.read_bytes())
    if group == "refused":
        pointer = path.with_suffix(".pointer").read_text("utf-8").strip()
        if not isinstance(outcome, WireError):
            return "was read, and must be refused"
        return None if outcome.path == pointer else f"refused at {outcome.path!r}, not {pointer!r}"
    if isinstance(outcome, WireError):
        return f"does not read: {outcome.refusal.subject}"
    expected = path.with_suffix(_TODAY) if group == "earlier" else path
    return difference(expected.read_bytes(), outcome)


def rewrite(side: str, frame: str | bytes) -> bytes | WireError:
    """What we write after reading `frame`, or why we can't read it."""
    try:
        return encode_bytes(SIDES[side].decode(frame, MAX_FRAME_BYTES))
    except WireError as error:
        return error
