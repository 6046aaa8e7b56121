"""What every command shares: how it is declared, and how it ends."""

import argparse
import sys
from collections.abc import Callable
from typing import TypeAlias

OK, FINDINGS, COULD_NOT_RUN = 0, 1, 2

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], int]
) -> argparse.ArgumentParser:
    """`run` gives the exit status, and its docstring is the help text."""
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    return parser


def could_not_run(cause: object) -> int:
    print(f"sprawl-wire: {cause}", file=sys.stderr)
    return COULD_NOT_RUN
