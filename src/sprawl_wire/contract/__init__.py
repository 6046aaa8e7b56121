"""Pin this library's wire, or a frame of your own, in a file, and be told how it changed."""

from os import PathLike

from .compare import diff
from .findings import ChangeClass, Effect, Finding
from .goldens import assert_golden
from .snapshot import Contract, ContractError, current, dumps, load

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
