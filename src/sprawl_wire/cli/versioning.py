"""The commands that pin the wire and guard its version."""

import argparse
from pathlib import Path

from .._version import __version__
from ..contract import current, diff, dumps, gate, load
from ..contract.exports import typescript, wire_schema
from ..contract.gate.replay import GROUPS, goldens_in
from .command import FINDINGS, OK, Commands, add_command

_EXPORTS = {
    "contract": lambda: dumps(current()),
    "typescript": typescript,
    "json-schema": wire_schema,
}


def add_commands(commands: Commands) -> None:
    runs = {"diff": _diff, "export": _export, "hash": _hash, "check": _check, "update": _update}
    sub = {name: add_command(commands, name, run) for name, run in runs.items()}
    sub["diff"].add_argument("old", metavar="OLD", help="a contract file")
    sub["diff"].add_argument("new", metavar="NEW", nargs="?", help="default: the running library")
    sub["diff"].add_argument("--exit-code", action="store_true", help="exit 1 on any change")
    sub["diff"].add_argument("--format", choices=["text", "json"], default="text")
    sub["export"].add_argument("what", choices=_EXPORTS)
    for name in ("check", "update"):
        about = "the golden folder (default: this library's own)"
        sub[name].add_argument(
            "--golden", type=Path, default=gate.own_goldens(), metavar="DIR", help=about
        )
    about = "for maintainers: a contract file to compare with, in place of the releases"
    sub["check"].add_argument("--against", type=Path, metavar="FILE", help=about)
    sub["update"].add_argument("--release", action="store_true", help="also record this version")


def _check(arguments: argparse.Namespace) -> int:
    """Check the library against its own golden frames. Maintainers run this as the gate."""
    folder = arguments.golden
    problems = gate.check(folder, arguments.against)
    count = len(goldens_in(folder, *GROUPS))
    if folder.resolve() == gate.own_goldens():
        print(f"checked sprawl-wire {__version__}'s own {count} goldens, in {folder}")
        print("(for your project's frames, use `sprawl-wire validate --exact`)")
    else:
        print(f"checked the {count} goldens in {folder} against sprawl-wire {__version__}")
    return _report(problems, "ok: the goldens hold, and both digests are as pinned")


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
    """For maintainers: rewrite the generated files, if the version rule allows."""
    released = f", and recorded the release {__version__}" if arguments.release else ""
    problems = gate.update(arguments.golden, arguments.release)
    return _report(problems, f"updated {arguments.golden}{released}")


def _export(arguments: argparse.Namespace) -> int:
    """Print the contract, TypeScript types or a JSON Schema."""
    print(_EXPORTS[arguments.what](), end="")
    return OK


def _report(problems: list[str], success: str) -> int:
    print("\n\n".join(problems) or success)
    return FINDINGS if problems else OK
