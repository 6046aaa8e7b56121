"""Adds up spending by group, and prints the sums as a table, JSON or CSV."""

import csv
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass, fields
from datetime import date, timedelta
from enum import StrEnum
from functools import lru_cache
from io import TextIOWrapper
from operator import attrgetter
from typing import TypeAlias
from unicodedata import category, east_asian_width

from ..rules import Spend
from .command import printable

Group: TypeAlias = tuple[str | None, ...]
"""The value of each key that a report is by. None is unknown."""

_MS_A_DAY = 24 * 60 * 60 * 1000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@lru_cache(maxsize=64)
def _day(days_since_1970: int) -> str | None:
    try:
        return (date(1970, 1, 1) + timedelta(days_since_1970)).isoformat()
    except OverflowError:  # Past the year 9999.
        return None


KEYS: dict[str, Callable[[Spend], str | None]] = {
    **{key: attrgetter(key) for key in ("model", "endpoint", "account", "run", "who", "kind")},
    "day": lambda spend: _day(spend.t // _MS_A_DAY),
}


class Unpriced(StrEnum):
    """Why a call has no cost."""

    NO_PRICE = "no price for the model; --prices FILE gives prices by model"
    ZERO_PRICES = "all of the model's prices are 0, which a city takes for no price"
    NO_USAGE = "the ledger has no model or no usage, so no price can apply"


@dataclass(slots=True)
class _Sums:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    usd_micros: int = 0
    unpriced_calls: int = 0


class Report:
    """One row of sums for each group of calls that agree on `keys`."""

    def __init__(self, keys: Sequence[str]) -> None:
        self.keys = keys
        self.columns = [*keys, *(field.name for field in fields(_Sums))]
        self.unpriced: Counter[Unpriced] = Counter()
        self._getters = [KEYS[key] for key in keys]
        self._sums: defaultdict[Group, _Sums] = defaultdict(_Sums)

    def add(self, spend: Spend, usd_micros: int | Unpriced) -> None:
        sums = self._sums[tuple([get(spend) for get in self._getters])]
        sums.calls += 1
        if isinstance(usd_micros, int):
            sums.usd_micros += usd_micros
        else:
            sums.unpriced_calls += 1
            self.unpriced[usd_micros] += 1
        if usage := spend.usage:
            sums.input_tokens += usage.input_tokens
            sums.output_tokens += usage.output_tokens
            sums.cache_read_tokens += usage.cache_read_tokens or 0
            sums.cache_write_tokens += usage.cache_write_tokens or 0

    def rows(self) -> Iterator[tuple[Group, tuple[int, ...]]]:
        """In the order of their keys, with unknown last."""
        for group in sorted(self._sums, key=lambda names: [(n is None, n) for n in names]):
            yield group, astuple(self._sums[group])


def _print_json(report: Report) -> None:
    rows = [dict(zip(report.columns, group + sums, strict=True)) for group, sums in report.rows()]
    print(json.dumps(rows, indent=2))  # orjson can't write a sum past 64 bits.


def _print_csv(report: Report) -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # The same bytes on every system.
    writer = csv.writer(sys.stdout)
    writer.writerow(report.columns)
    writer.writerows([*map(_not_a_formula, group), *sums] for group, sums in report.rows())


def _not_a_formula(name: str | None) -> str | None:
    """A spreadsheet runs a cell that starts like a formula, unless a quote comes first."""
    return f"'{name}" if name and name.startswith(_FORMULA_STARTS) else name


def _print_text(report: Report) -> None:
    rows, keys = list(report.rows()), len(report.keys)
    total = _Sums(*map(sum, zip(*(sums for _, sums in rows), strict=True)))
    table = [
        [*report.keys, "calls", "input", "output", "cache read", "cache write", "cost", "unpriced"],
        *([*map(_shown, group), *_figures(sums)] for group, sums in rows),
        ["total", *[""] * (keys - 1), *_figures(astuple(total))],
    ]
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    for row in table:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        names = [cell + gap for cell, gap in zip(row[:keys], gaps[:keys], strict=True)]
        figures = [gap + cell for cell, gap in zip(row[keys:], gaps[keys:], strict=True)]
        print("  ".join(names + figures))
    if total.unpriced_calls:
        print(f"\n{total.unpriced_calls:,} of {total.calls:,} calls unpriced, and not in the cost")
        for reason, calls in report.unpriced.most_common():
            print(f"  {calls:,}: {reason}")


def _shown(name: str | None) -> str:
    return "(unknown)" if name is None else printable(name)


def _figures(sums: tuple[int, ...]) -> list[str]:
    *counts, micros, unpriced = sums
    dollars = f"${micros // 1_000_000:,}.{micros % 1_000_000:06}"
    return [*(f"{count:,}" for count in counts), dollars, f"{unpriced:,}"]


def _width(text: str) -> int:
    """The columns that it takes in a terminal: two for a wide character, none for an accent."""
    if text.isascii():
        return len(text)
    return sum(1 + (east_asian_width(c) in "WF") for c in text if category(c) not in ("Mn", "Me"))


FORMATS = {"text": _print_text, "json": _print_json, "csv": _print_csv}
