"""The `sprawl-wire` command. It exits 0, 1 for findings, or 2 if it could not run."""

import argparse
import os
import sys
from collections.abc import Sequence
from io import TextIOWrapper

from .._version import __version__
from ..contract import ContractError
from . import validate, versioning
from .command import FINDINGS, could_not_run


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A file's name may be any text.
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # A reader such as `head` has gone. Keep the interpreter's last flush quiet.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FINDINGS
    except (ContractError, OSError) as error:
        return could_not_run(error)
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="sprawl-wire", description=__doc__)
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    versioning.add_commands(commands)
    validate.add_commands(commands)
    return parser
