"""Tools for sprawling's wire. They exit 1 if they find a problem, and 2 if they can't run."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from io import TextIOWrapper
from typing import TextIO

from .._version import __version__
from ..contract import ContractError
from . import spend, validate, versioning
from .command import FINDINGS, CannotRun, could_not_run

_INTERRUPTED = 130  # What a shell reports for Ctrl-C.


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit status."""
    if sys.stdout is None:
        return could_not_run("standard output is closed")
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A file's name may be any text.
    try:
        try:
            arguments = _parser().parse_args(argv)
            status: int = arguments.run(arguments)
        finally:
            _flush(sys.stdout)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # A reader such as `head` has gone.
        with suppress(OSError):
            _flush(sys.stderr)
        return FINDINGS
    except (CannotRun, ContractError, OSError) as error:
        return could_not_run(error)
    return status


def _flush(stream: TextIO | None) -> None:
    if stream is None:  # It was closed before we started.
        return
    try:
        stream.flush()
    except OSError:
        # Drop what is left, or the interpreter tries again as it exits, and prints the error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="sprawl-wire", description=__doc__)
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in (validate, spend, versioning):  # The maintainers' commands come last.
        module.add_commands(commands)
    return parser
