"""Pin this library's wire, or a frame of your own, in a file, and be told how it changed."""

from os import PathLike
from pathlib import Path

from ..frames.envelope import ClientFrame, ServerFrame
from ..framing import encode_bytes
from .compare import diff
from .files import ContractError, read_bytes, write_bytes
from .findings import ChangeClass, Effect, Finding
from .goldens import difference
from .snapshot import Contract, current, dumps, load

__all__ = [
    "ChangeClass",
    "Contract",
    "ContractError",
    "Effect",
    "Finding",
    "assert_golden",
    "assert_unchanged",
    "current",
    "diff",
    "dumps",
    "load",
]


def assert_unchanged(path: str | PathLike[str]) -> None:
    """Raise `AssertionError`, explaining each change, if the wire differs from the file's.

    A file that is missing or is no contract raises `ContractError`.
    """
    if findings := diff(load(path), current()):
        changes = "\n".join(map(str, findings))
        raise AssertionError(
            f"the wire differs from {path}:\n{changes}\n"
            f"To accept that, run: sprawl-wire export contract > {path}"
        )


def assert_golden(
    frame: ClientFrame | ServerFrame, path: str | PathLike[str], update: bool = False
) -> None:
    """Raise `AssertionError` unless the file holds exactly this frame's bytes and a newline.

    With `update`, write the file instead, and any folder that it needs. The error says where the
    two differ, and shows no value. A file that is there but can't be read, or that can't be
    written, raises `ContractError`.
    """
    file, data = Path(path), encode_bytes(frame)
    if update:
        write_bytes(file, data + b"\n")
    elif cause := difference(read_bytes(file), data) if file.exists() else "no such file":
        raise AssertionError(f"{path}: {cause}\nTo write this frame there, pass update=True.")
