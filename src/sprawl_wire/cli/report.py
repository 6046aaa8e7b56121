"""Adds up spending by group, and prints the sums as a table, JSON or CSV."""

import csv
import json
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, fields
from decimal import Decimal, localcontext
from io import TextIOWrapper
from typing import TypeAlias
from unicodedata import category, east_asian_width

from ..rules import Usage
from ..rules.accounting.price_list import EXACT
from .command import printable

Group: TypeAlias = tuple[str | None, ...]
"""The value of each key that a report is by. None is unknown."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(slots=True)
class Sums:
    """What some calls add up to."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    usd_micros: Decimal = Decimal(0)
    """Exact. It is rounded only when it is shown."""
    unpriced_calls: int = 0

    def add(self, usage: Usage | None, dollars: Decimal | None) -> None:
        self.calls += 1
        if dollars is None:
            self.unpriced_calls += 1
        else:
            self.usd_micros = EXACT.fma(dollars, 1_000_000, self.usd_micros)
        if usage is not None:
            self.input_tokens += usage.input_tokens
            self.output_tokens += usage.output_tokens
            self.cache_read_tokens += usage.cache_read_tokens or 0
            self.cache_write_tokens += usage.cache_write_tokens or 0


class Report:
    """One row of sums for each group of calls that agree on `keys`."""

    def __init__(self, keys: Sequence[str]) -> None:
        self.keys = keys
        self.columns = [*keys, *(field.name for field in fields(Sums))]
        self.sums: defaultdict[Group, Sums] = defaultdict(Sums)

    def rows(self) -> Iterator[tuple[Group, tuple[int, ...]]]:
        """In the order of their keys, with unknown last."""
        for group in sorted(self.sums, key=lambda names: [(n is None, n) for n in names]):
            yield group, tuple(map(round, astuple(self.sums[group])))

    def total(self) -> tuple[int, ...]:
        """Rounded once, so its last digit may differ from the sum of the rows."""
        with localcontext(EXACT):
            rows = map(astuple, [Sums(), *self.sums.values()])
            return tuple(round(sum(column)) for column in zip(*rows, strict=True))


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
    keys = len(report.keys)
    table = [
        [*report.keys, "calls", "input", "output", "cache read", "cache write", "cost", "unpriced"],
        *([*map(shown, group), *_figures(sums)] for group, sums in report.rows()),
        ["total", *[""] * (keys - 1), *_figures(report.total())],
    ]
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    for row in table:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        names = [cell + gap for cell, gap in zip(row[:keys], gaps[:keys], strict=True)]
        figures = [gap + cell for cell, gap in zip(row[keys:], gaps[keys:], strict=True)]
        print("  ".join(names + figures))


def shown(name: str | None) -> str:
    return "(unknown)" if name is None else printable(name)


def in_dollars(micros: int) -> str:
    return f"${micros // 1_000_000:,}.{micros % 1_000_000:06}"


def _figures(sums: tuple[int, ...]) -> list[str]:
    *counts, micros, unpriced = sums
    return [*(f"{count:,}" for count in counts), in_dollars(micros), f"{unpriced:,}"]


def _width(text: str) -> int:
    """The columns that it takes in a terminal: two for a wide character, none for an accent."""
    if text.isascii():
        return len(text)
    return sum(1 + (east_asian_width(c) in "WF") for c in text if category(c) not in ("Mn", "Me"))


FORMATS = {"text": _print_text, "json": _print_json, "csv": _print_csv}
