"""The command that judges captured frames and ledgers."""

import argparse
from collections.abc import Iterator
from itertools import chain, repeat
from pathlib import Path

import orjson

from .._codec import MAX_FRAME_BYTES, without_bom
from ..rules.ledger.chain import Parsed
from .captures import IN_FULL, SIDES, Capture, is_record, record_spelling_fault
from .command import (
    FINDINGS,
    OK,
    CannotRun,
    Commands,
    Finding,
    add_command,
    could_not_run,
    note,
    printable,
)
from .documents import NotUtf8
from .files import STANDARD_INPUT, is_folder, is_segment, label_of, opened, segments_in
from .ledgers import BadLedger, LedgerFiles

_SUFFIXES = (".json", ".jsonl", ".ndjson")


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
    try:
        if not is_folder(path):
            return _validate_file(path, options)
        statuses = list(_validate_folder(path, options))
    except CannotRun as error:  # The other paths are still read.
        return could_not_run(error)
    if not statuses:
        print(printable(f"{path}: no frame: it has no segment and no {'/'.join(_SUFFIXES)} file"))
    return max(statuses, default=FINDINGS)


def _validate_folder(folder: str, options: argparse.Namespace) -> Iterator[int]:
    """The status of each ledger or file in it, at any depth."""
    if segments := segments_in(folder):
        if options.check_chain:
            ledger = LedgerFiles(IN_FULL)
            yield _validate_ledger(folder, ledger, ledger.read(segments), options.exact)
        else:
            yield from (_validate_path(segment, options) for segment in segments)
        return
    for path in sorted(Path(folder).iterdir()):
        if path.name.startswith("."):
            continue
        if not path.is_dir():
            if path.suffix.lower() in _SUFFIXES:
                yield _validate_path(str(path), options)
        elif not path.is_symlink():  # A link to a folder could lead in a circle.
            yield from _validate_folder(str(path), options)


def _validate_file(name: str, options: argparse.Namespace) -> int:
    with opened(name) as lines:
        first, lines = _peek(lines)
        may_be_ledger = options.check_chain and options.side != "client"
        if not (may_be_ledger and (is_segment(name) or _starts_a_ledger(first))):
            return _validate_capture(label_of(name), lines, options)
        ledger = LedgerFiles(IN_FULL)
        records = ledger.read_opened(name, lines)
        return _validate_ledger(label_of(name), ledger, records, options.exact)


def _peek(lines: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """The first line that is not blank, and all of the lines again."""
    for blank_lines, line in enumerate(lines):
        if without_bom(line).strip():
            return without_bom(line), chain(repeat(b"\n", blank_lines), [line], lines)
    return b"", lines


def _starts_a_ledger(line: bytes) -> bool:
    is_finished = line.endswith(b"\n")
    try:
        value = orjson.loads(line) if len(line) <= MAX_FRAME_BYTES else None
    except orjson.JSONDecodeError:
        return not is_finished and line.startswith(b'{"v":')  # Torn in its first line.
    # One bad record with no line end would pass as a torn tail, so it is judged as a frame is.
    return is_finished and is_record(value)


def _validate_ledger(
    label: str, ledger: LedgerFiles[Parsed], records: Iterator[Parsed], exact: bool
) -> int:
    try:
        for record in records:
            if fault := record_spelling_fault(ledger.chain.last_line, record, exact):
                raise ledger.fault_in_last_record(*fault)
    except BadLedger as finding:
        print(finding)
        return FINDINGS
    return _report_sound_ledger(label, ledger.chain.next_seq, ledger.chain.head_hash)


def _report_sound_ledger(label: str, count: int, head_hash: str | None) -> int:
    print(printable(f"{label}: {count} read, 0 bad, head_hash {head_hash or 'none'}"))
    return OK


def _validate_capture(label: str, lines: Iterator[bytes], options: argparse.Namespace) -> int:
    capture, bad = Capture(SIDES.get(options.side), options.exact, options.check_chain), 0
    try:
        for line, fault in capture.faults(lines):
            bad += 1
            print(Finding(label, line, *fault))
    except NotUtf8 as error:
        raise CannotRun(f"{label}:{error}: not UTF-8; save it as UTF-8") from None
    if not capture.read:
        print(Finding(label, 1, "", "no frame in this file"))
        return FINDINGS
    if capture.head_hash:  # A ledger that is laid out over many lines, or as an array.
        return _report_sound_ledger(label, capture.read, capture.head_hash)
    unchained = capture.unchained_records
    caveat = f"; the chain of {unchained} ledger records was not checked" if unchained else ""
    note(f"{label}: {capture.read} read, {bad} bad{caveat}")
    return FINDINGS if bad else OK
