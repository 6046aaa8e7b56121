"""The command that judges captured frames and ledgers."""

import argparse
import re
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path

from .._codec import without_bom
from ..frames.events import EventRecord
from .command import FINDINGS, OK, CannotRun, Commands, Finding, add_command, could_not_run, note
from .documents import documents
from .files import STANDARD_INPUT, faults_of, is_folder, is_segment, label_of, opened, segments_in
from .judging import SIDES, RecordJudge, fault_in, is_record

_SUFFIXES = (".json", ".jsonl", ".ndjson")
_RECORD_KEYS = "|".join(EventRecord.model_fields).encode()
_starts_as_records = re.compile(rb'[\s[]*\{\s*"(?:%s)"' % _RECORD_KEYS).match
_starts_as_array = re.compile(rb"\s*\[\s*\{").match


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "validate", _validate)
    parser.add_argument("--side", choices=SIDES, help="who sent them (default: by tag)")
    parser.add_argument(
        "--exact", action="store_true", help="each must be the bytes that sprawl-wire writes"
    )
    parser.add_argument(
        "--no-chain",
        dest="check_chain",
        action="store_false",
        help="judge each ledger record by itself, as for a filtered ledger or a later segment",
    )
    parser.add_argument(
        "paths", metavar="PATH", nargs="*", help="a file or a folder (default: standard input)"
    )


def _validate(options: argparse.Namespace) -> int:
    """Report each bad frame in files of frames, and check ledgers and their chains."""
    return max(_validate_path(path, options) for path in options.paths or [STANDARD_INPUT])


def _validate_path(path: str, options: argparse.Namespace) -> int:
    if not (statuses := list(_statuses(path, options))):
        print(f"{label_of(path)}: no frame: it has no segment and no {'/'.join(_SUFFIXES)} file")
    return max(statuses, default=FINDINGS)


def _statuses(path: str, options: argparse.Namespace) -> Iterator[int]:
    """The status of each ledger or file at `path`, at any depth. No fault stops the others."""
    try:
        files = segments_in(path) if is_folder(path) else [path]
        if files == [path] or (files and options.check_chain):
            yield _validate_files(label_of(path), files, options)
        else:
            for inner in files or map(str, filter(_may_hold_frames, sorted(Path(path).iterdir()))):
                yield from _statuses(inner, options)
    except Finding as finding:
        print(finding)
        yield FINDINGS
    except CannotRun as error:
        yield could_not_run(error)


def _may_hold_frames(path: Path) -> bool:
    if path.name.startswith("."):
        return False
    if path.is_dir():
        return not path.is_symlink()  # A link to a folder could lead in a circle.
    return path.name.removesuffix(".gz").lower().endswith(_SUFFIXES)


def _validate_files(label: str, files: list[str], options: argparse.Namespace) -> int:
    """`files` are a ledger's segments, or one file whose start shows what it holds."""
    ledger = RecordJudge()
    for name in files:
        with faults_of(ledger, name, is_last=name == files[-1]), opened(name) as lines:
            start, lines = _peek(lines)
            is_ledger = is_segment(name) or (_starts_as_records(start) and options.side != "client")
            if not (is_ledger and options.check_chain):
                return _validate_frames(label, lines, bool(_starts_as_array(start)), options)
            ledger.judge(lines, options.exact)
    print(f"{label}: {ledger.next_seq} read, 0 bad, head_hash {ledger.head_hash or 'none'}")
    return OK


def _peek(lines: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Enough of the start to reach even an indented array's first key, and all the lines again."""
    start: list[bytes] = []
    again: list[Iterable[bytes]] = []
    blank_lines = 0  # Counted and not held, so that any number of them takes no memory.
    for line in lines:
        if not without_bom(line).strip():
            blank_lines += 1
            continue
        start.append(line)
        again += repeat(b"\n", blank_lines), [line]
        blank_lines = 0
        if len(start) == 3:
            break
    return without_bom(b"".join(start)), chain(*again, lines)


def _validate_frames(
    label: str, lines: Iterator[bytes], is_array: bool, options: argparse.Namespace
) -> int:
    read = bad = records = 0
    for document in documents(label, lines, is_array):
        read += 1
        records += is_record(document.value)
        if fault := fault_in(document, SIDES.get(options.side), options.exact):
            bad += 1
            print(Finding(label, document.line, fault[0] or "(frame)", fault[1]))
    if not read:
        raise Finding(label, 1, "(frame)", "no frame in this file")
    caveat = f"; the chain of {records} ledger records was not checked" if records else ""
    note(f"{label}: {read} read, {bad} bad{caveat}")
    return FINDINGS if bad else OK
