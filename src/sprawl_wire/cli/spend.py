"""The command that reports what ledgers spent."""

import argparse
from collections.abc import Mapping

from ..errors import WireError
from ..rules import Prices, Spend, cost
from ..rules.accounting.meter import spend_readers
from .command import FINDINGS, OK, CannotRun, Commands, add_command, note
from .files import is_folder, segments_in
from .ledgers import BadLedger, LedgerFiles
from .prices_file import read_prices
from .report import FORMATS, KEYS, Report, Unpriced


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "spend", _spend)
    parser.add_argument(
        "paths", metavar="PATH", nargs="+", help="a whole ledger: a file, or a city's folder"
    )
    parser.add_argument(
        "--by",
        type=_keys,
        default=["model"],
        metavar="KEY,...",
        help=f"what to group by: {', '.join(KEYS)} (default: model)",
    )
    parser.add_argument("--prices", metavar="FILE", help="TOML prices for the unpriced calls")
    parser.add_argument("--format", choices=FORMATS, default="text")


def _keys(text: str) -> list[str]:
    keys = list(dict.fromkeys(key.strip() for key in text.split(",")))
    for key in keys:
        if key not in KEYS:
            raise argparse.ArgumentTypeError(f"{key!r} is not one of {', '.join(KEYS)}")
    return keys


def _spend(arguments: argparse.Namespace) -> int:
    """Check ledgers, and add up their calls, tokens and cost."""
    prices = {} if arguments.prices is None else read_prices(arguments.prices)
    ledgers = [(path, _files_of(path)) for path in arguments.paths]
    report = Report(arguments.by)
    path_of: dict[str | None, str] = {}
    try:
        for path, files in ledgers:
            head_hash = _add_ledger(files, prices, report)
            if head_hash is None:
                note(f"{path}: note: it holds no record")
            elif head_hash in path_of:
                note(f"{path}: note: the same ledger as {path_of[head_hash]}, so it counts again")
            path_of[head_hash] = path
    except BadLedger as finding:
        note(str(finding))
        return FINDINGS
    FORMATS[arguments.format](report)
    return OK


def _files_of(path: str) -> list[str]:
    files = segments_in(path) if is_folder(path) else [path]
    if not files:
        raise CannotRun(f"{path}: no ledger-<20 digits>.jsonl segment here or in .sprawling/ledger")
    return files


def _add_ledger(files: list[str], prices: Mapping[str, Prices], report: Report) -> str | None:
    """Add each of its calls to `report`, and give its head hash."""
    ledger = LedgerFiles(spend_readers())
    for spend in ledger.read(files):
        try:
            report.add(spend, _usd_micros(spend, prices))
        except WireError as error:
            raise ledger.fault_in_last_record("/data", error.cause) from None
    return ledger.chain.head_hash


def _usd_micros(spend: Spend, prices: Mapping[str, Prices]) -> int | Unpriced:
    if spend.billed is not None:
        return spend.billed
    if spend.model is None or spend.usage is None:
        return Unpriced.NO_USAGE
    if spend.model not in prices:
        return Unpriced.NO_PRICE
    usd_micros = cost(spend.usage, prices[spend.model])
    return Unpriced.ZERO_PRICES if usd_micros is None else usd_micros
