"""The command that judges captured frames and ledgers."""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path

from ..contract.snapshot import SIDES
from .captures import verdicts
from .command import FINDINGS, OK, Commands, add_command, could_not_run
from .documents import NotUtf8


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "validate", _validate)
    parser.add_argument("--side", choices=SIDES, help="who sent them (default: by tag)")
    parser.add_argument("files", metavar="FILE", nargs="*", help="default: standard input")


def _validate(arguments: argparse.Namespace) -> int:
    """Report each bad frame in files of frames or ledger lines."""
    return max(_validate_file(name, arguments.side) for name in arguments.files or ["-"])


def _validate_file(name: str, side: str | None) -> int:
    label = "<stdin>" if name == "-" else name
    frames = bad = 0
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as stream:
            for line, fault in verdicts(stream, SIDES[side] if side else None):
                frames += 1
                if fault is not None:
                    bad += 1
                    print(f"{label}:{line}: {fault.pointer or '(frame)'}: {fault.cause}")
    except NotUtf8 as error:
        return could_not_run(f"{label}:{error}: not UTF-8; save it as UTF-8")
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        return could_not_run(f"{label}: {error.strerror}")
    print(f"{label}: {frames} read, {bad} bad", file=sys.stderr)
    return FINDINGS if bad else OK
