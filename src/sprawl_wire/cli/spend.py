"""The command that reports what ledgers spent."""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, timedelta
from importlib.metadata import version
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ..errors import WireError
from ..rules import Meter, PriceList, Spend
from ..rules.accounting.price_list import UNIX_EPOCH
from .command import FINDINGS, OK, CannotRun, Commands, Finding, Progress, add_command, note
from .files import faults_of, is_folder, opened, segments_in
from .report import FORMATS, Report, Sums, in_dollars, shown

_KEYS = "model", "endpoint", "account", "run", "who", "kind", "day", "month"
_MOST_NAMED = 10


def add_commands(commands: Commands) -> None:
    option = add_command(commands, "spend", _spend).add_argument
    option("paths", metavar="PATH", nargs="+", help="a whole ledger: a file, or a city's folder")
    by = f"what to group by: {', '.join(_KEYS)} (default: model)"
    option("--by", type=_keys, action="extend", metavar="KEY,...", help=by)
    option("--since", metavar="DATE", help="the first day or month, as 2026-12-01 or 2026-12")
    option("--until", metavar="DATE", help="the last day or month, which is included")
    option("--tz", metavar="ZONE", help="the time zone of days, as Europe/Berlin (default: UTC)")
    option("--prices", metavar="FILE", help="TOML prices for calls that the ledger did not bill")
    option("--published-prices", action="store_true", help="estimate the rest with genai-prices")
    option("--format", choices=FORMATS, default="text", help="(default: text)")


def _keys(text: str) -> list[str]:
    keys = [key.strip() for key in text.split(",")]
    for key in keys:
        if key not in _KEYS:
            raise argparse.ArgumentTypeError(f"{key!r} is not one of {', '.join(_KEYS)}")
    return keys


def _spend(options: argparse.Namespace) -> int:
    """Check ledgers, and add up their calls, tokens and cost."""
    period = _Period(options.since, options.until, options.tz)
    prices = _read_prices(options.prices, options.published_prices)
    keys = list(dict.fromkeys(options.by or ["model"]))
    needs_days = options.since or options.until or "day" in keys or "month" in keys
    report, estimates, idle_models = Report(keys), Sums(), set(prices.models)
    unpriced: Counter[str | None] = Counter()
    try:
        for spend in _spending_in(options.paths):
            names = vars(spend)
            if needs_days:
                if (day := period.day_of(spend.t)) not in period:
                    continue
                names = names | {"day": day, "month": day and day[:7]}
            dollars, source = prices.cost_and_source(spend)
            report.sums[tuple(map(names.__getitem__, keys))].add(spend.usage, dollars)
            if source is None:
                unpriced[spend.model] += 1
            elif source == "table":
                idle_models.discard(spend.model)
            elif source == "published":
                estimates.add(spend.usage, dollars)
    except Finding as finding:
        note(str(finding))
        return FINDINGS
    FORMATS[options.format](report)
    calls = sum(sums.calls for sums in report.sums.values())
    if options.published_prices and options.format == "text":
        share = f"{estimates.calls:,} of {calls:,} calls, {in_dollars(round(estimates.usd_micros))}"
        print(f"\nEstimated with genai-prices {version('genai-prices')}: {share}")
    if unpriced:
        models = _listing([name for name, _ in unpriced.most_common()])
        note(f"note: {unpriced.total():,} of {calls:,} calls are unpriced. Their models: {models}")
    if idle_models:
        note(f"note: these prices applied to no call: {_listing(sorted(idle_models))}")
    return OK


class _Period:
    """The days that a report covers. Days and months are ISO text, which sorts as they do."""

    def __init__(self, since: str | None, until: str | None, zone: str | None) -> None:
        for text in since, until:
            if text is not None and not _is_day_or_month(text):
                raise CannotRun(f"{text!r} is no day or month; write 2026-12-31 or 2026-12")
        self._since, self._until = since or "", until or ""
        if since and self._ends_before(since):
            raise CannotRun(f"--until {until} is before --since {since}")
        try:
            self._zone = UTC if zone in (None, "UTC") else ZoneInfo(str(zone))
        except (ZoneInfoNotFoundError, ValueError, OSError):
            recovery = "give a name such as Europe/Berlin, and on Windows install tzdata"
            raise CannotRun(f"{zone!r} is no known time zone; {recovery}") from None

    def __contains__(self, day: str | None) -> bool:
        return not self._until if day is None else self._since <= day and not self._ends_before(day)

    def day_of(self, t: int) -> str | None:
        """None is a day past the year 9999, which is later than any other."""
        try:
            return (UNIX_EPOCH + timedelta(0, t // 1000)).astimezone(self._zone).date().isoformat()
        except OverflowError:
            return None

    def _ends_before(self, day: str) -> bool:
        return self._until < day[: len(self._until)]


def _is_day_or_month(text: str) -> bool:
    with suppress(ValueError):
        day = date.fromisoformat(f"{text}-01"[:10]).isoformat()
        return text in (day, day[:7])
    return False


def _read_prices(name: str | None, published: bool) -> PriceList:
    try:
        text = "" if name is None else Path(name).read_text("utf-8")
        return PriceList.from_toml(text, published=published)
    except ImportError as error:
        raise CannotRun(str(error)) from None
    except OSError as error:
        raise CannotRun(f"{name}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise CannotRun(f"{name}: not UTF-8; save it as UTF-8") from None
    except WireError as error:
        raise CannotRun(f"{name}: {error}") from None


def _spending_in(paths: Sequence[str]) -> Iterator[Spend]:
    """Each `Spend` of each ledger. Raises `Finding` at the first fault."""
    progress = Progress()
    path_of: dict[str, str] = {}  # By epoch.
    for path in paths:
        if not (files := segments_in(path) if is_folder(path) else [path]):
            raise CannotRun(f"{path}: no ledger-<20 digits>.jsonl here or in .sprawling/ledger")
        meter = Meter()
        for name in files:
            with faults_of(meter, name, is_last=name == files[-1]), opened(name, progress) as lines:
                yield from meter.feed(lines)
        if (epoch := meter.epoch) is None:
            note(f"{path}: note: it holds no record")
        elif epoch in path_of:
            cause = "are copies or forks of one ledger, and would count its calls twice"
            raise CannotRun(f"{path_of[epoch]} and {path} {cause}; give only one of them")
        else:
            path_of[epoch] = path


def _listing(models: Sequence[str | None]) -> str:
    named = ", ".join(map(shown, models[:_MOST_NAMED]))
    return f"{named} and {len(models) - _MOST_NAMED:,} more" if models[_MOST_NAMED:] else named
