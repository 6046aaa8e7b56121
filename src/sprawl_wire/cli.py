"""The `sprawl-wire` command. It exits 0, 1 for findings, or 2 if it could not run."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from io import TextIOWrapper
from pathlib import Path

from ._version import __version__
from .captures import verdicts
from .contract import ContractError, current, diff, dumps, exports, gate, goldens, load
from .contract.snapshot import SIDES
from .documents import NotUtf8

OK, FINDINGS, COULD_NOT_RUN = 0, 1, 2

_EXPORTS = {"contract": dumps, "typescript": exports.typescript, "json-schema": exports.json_schema}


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
        return _could_not_run(error)
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="sprawl-wire", description=__doc__)
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    sub = {}
    for name, run in {
        "check": _check,
        "hash": _hash,
        "diff": _diff,
        "update": _update,
        "export": _export,
        "validate": _validate,
    }.items():
        sub[name] = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        sub[name].set_defaults(run=run)
    for name in ("check", "update"):
        sub[name].add_argument(
            "--golden",
            type=Path,
            default=goldens.default_folder(),
            metavar="DIR",
            help="the golden folder (default: this library's own)",
        )
    sub["check"].add_argument("--against", metavar="FILE|GIT-REF", help="another baseline")
    sub["update"].add_argument("--release", action="store_true", help="also record this version")
    sub["diff"].add_argument("old", metavar="OLD", help="a contract file")
    sub["diff"].add_argument("new", metavar="NEW", nargs="?", help="default: the running library")
    sub["diff"].add_argument("--exit-code", action="store_true", help="exit 1 on any change")
    sub["diff"].add_argument("--format", choices=["text", "json"], default="text")
    sub["export"].add_argument("what", choices=_EXPORTS)
    sub["validate"].add_argument("--side", choices=SIDES, help="who sent them (default: by tag)")
    sub["validate"].add_argument("files", metavar="FILE", nargs="*", help="default: standard input")
    return parser


def _check(arguments: argparse.Namespace) -> int:
    """Replay the goldens and apply the version rule."""
    folder = arguments.golden
    problems = gate.check(folder, arguments.against)
    count = sum(len(goldens.read(folder, group)) for group in ("frames", "earlier", "refused"))
    return _report(problems, f"ok: {count} goldens hold, and both digests are as pinned")


def _hash(_: argparse.Namespace) -> int:
    """Print the handshake's schema hash and the shape digest."""
    contract = current()
    print(f"WIRE_V        {contract['wire_v']}")
    print(f"schema hash   {contract['schema_hash']}")
    print(f"shape digest  {contract['shape_digest']}")
    return OK


def _diff(arguments: argparse.Namespace) -> int:
    """Explain each change between two contracts."""
    new = current() if arguments.new is None else load(arguments.new)
    findings = diff(load(arguments.old), new)
    if arguments.format == "json":
        print(dumps([finding.as_json() for finding in findings]), end="")
    else:
        print("\n".join(map(str, findings)) or "no changes")
    return FINDINGS if findings and arguments.exit_code else OK


def _update(arguments: argparse.Namespace) -> int:
    """Rewrite contract.json and the generated files, if the version rule allows."""
    released = f", and recorded the release {__version__}" if arguments.release else ""
    problems = gate.update(arguments.golden, arguments.release)
    return _report(problems, f"updated {arguments.golden}{released}")


def _export(arguments: argparse.Namespace) -> int:
    """Print the contract, TypeScript types or a JSON Schema."""
    print(_EXPORTS[arguments.what](current()), end="")
    return OK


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
        return _could_not_run(f"{label}:{error}: not UTF-8; save it as UTF-8")
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        return _could_not_run(f"{label}: {error.strerror}")
    print(f"{label}: {frames} read, {bad} bad", file=sys.stderr)
    return FINDINGS if bad else OK


def _report(problems: list[str], success: str) -> int:
    print("\n\n".join(problems) or success)
    return FINDINGS if problems else OK


def _could_not_run(cause: object) -> int:
    print(f"sprawl-wire: {cause}", file=sys.stderr)
    return COULD_NOT_RUN
