"""What every command shares: how it is declared, and how it ends."""

import argparse
import sys
from collections.abc import Callable
from time import monotonic
from typing import TypeAlias

OK, FINDINGS, COULD_NOT_RUN = 0, 1, 2

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


class CannotRun(Exception):
    """Ends a command with exit status 2. Its text is the cause."""

    def __init__(self, cause: str) -> None:
        super().__init__(printable(cause))


class Finding(Exception):
    """Something wrong in a file, and where. It holds no value from that file."""

    def __init__(self, file: str, line: int, pointer: str, cause: str) -> None:
        super().__init__(printable(f"{file}:{line}: {pointer}: {cause}"))


class Progress:
    """On a terminal, shows how many lines have been read, once reading has lasted a second."""

    def __init__(self) -> None:
        self._lines, self._shown, self._due = 0, "", monotonic() + 1

    def add(self, lines: int) -> None:
        self._lines += lines
        if monotonic() >= self._due and sys.stderr and sys.stderr.isatty():
            self._shown, self._due = f"{self._lines:,} lines read", monotonic() + 0.1
            print(self._shown, end="\r", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._shown:
            print(" " * len(self._shown), end="\r", file=sys.stderr, flush=True)


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], int]
) -> argparse.ArgumentParser:
    """`run` gives the exit status, and its docstring is the help text."""
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    return parser


def could_not_run(cause: object) -> int:
    """Say why, and give the exit status."""
    _print_to_stderr(f"sprawl-wire: {cause}")
    return COULD_NOT_RUN


def note(text: str) -> None:
    """Tell the user something that is no part of the command's output."""
    _print_to_stderr(printable(text))


def _print_to_stderr(text: str) -> None:
    if sys.stderr:  # If it is closed, `print` would put the text into the command's output.
        print(text, file=sys.stderr)


def printable(text: str) -> str:
    """Escapes what could move the cursor or reorder a terminal's text."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
