"""What a call cost in exact dollars: by the ledger, by your own prices, or by published ones."""

import re
import tomllib
from bisect import bisect_right
from datetime import UTC, date, datetime, time, timedelta
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from functools import partial
from operator import itemgetter, mul
from typing import Any, Literal, Self, TypeAlias

from ..._codec import without_bom
from ...errors import invalid
from ...frames.payloads.calls import Usage
from ..providers.presets import BUILT_IN_PRESETS
from ..providers.prices import shares
from ..providers.urls import slice_url
from .meter import Spend

EXACT = Context(prec=100, Emin=MIN_EMIN, Emax=MAX_EMAX, clamp=0, traps=[])
"""A cost has at most 57 digits, so no sum rounds here. Python's default rounds at 28."""

UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

PricedBy: TypeAlias = Literal["ledger", "table", "published"]

_Table: TypeAlias = tuple[float, list[int]]
"""The Unix microsecond from which it applies, and each of `_PRICES` as a count of `_STEP`."""

_PRICES = "input", "output", "cache_read", "cache_write"  # In the order of `shares`.
_KEYS = *_PRICES, "endpoint", "since"
_HIGHEST_PRICE, _STEP = 1_000_000, Decimal("1e-30")
_STEPS_A_DOLLAR = Decimal(10**36)  # A price is for a million tokens.
_FORM = 'Write ["model id"] in quotes, and under it input and output in dollars a million tokens.'
_since = itemgetter(0)


class PriceList:
    """Prices calls without rounding. It has no tables of your own unless `from_toml` made it.

    Args:
        published: whether to fall back on the estimates of the `genai-prices` package.

    Attributes:
        models: the models that have a table.

    Raises:
        ImportError: if `published` is true and that package is not installed.
    """

    def __init__(self, *, published: bool = False) -> None:
        self.models: frozenset[str] = frozenset()
        self._tables: dict[tuple[str, str | None], list[_Table]] = {}  # By model and endpoint.
        self._published = _PublishedPrices() if published else None

    @classmethod
    def from_toml(cls, text: str, *, published: bool = False) -> Self:
        """Read a prices file, which has a table or an array of tables for each model.

        Raises:
            WireError: `E_CONFIG_INVALID`, which names the model and the key at fault.
        """
        prices, models = cls(published=published), _parse(text)
        prices.models = frozenset(models)
        for model, tables in models.items():
            for endpoint, table in _read_tables(model, tables):
                prices._tables.setdefault((model, endpoint), []).append(table)
        for tables in prices._tables.values():
            tables.sort()
        return prices

    def cost(self, spend: Spend) -> Decimal | None:
        """Dollars: what the ledger billed, else by your table, else as published, else None."""
        return self.cost_and_source(spend)[0]

    def cost_and_source(self, spend: Spend) -> tuple[Decimal, PricedBy] | tuple[None, None]:
        """As `cost`, and whether that came from the "ledger", a "table" or "published" prices."""
        if spend.billed is not None:
            return EXACT.scaleb(spend.billed, -6), "ledger"
        model, usage = spend.model, spend.usage
        if model is None or usage is None:
            return None, None
        for endpoint in spend.endpoint, None:
            tables = self._tables.get((model, endpoint), ())
            if begun := bisect_right(tables, spend.t * 1000, key=_since):
                steps = sum(map(mul, shares(usage), tables[begun - 1][1]))
                return EXACT.divide(steps, _STEPS_A_DOLLAR), "table"
        if self._published and spend.base_url:
            estimate = self._published.cost(spend.base_url, model, usage, spend.t)
            if estimate is not None:
                return estimate, "published"
        return None, None


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(without_bom(text), parse_float=partial(Decimal, context=EXACT))
    except ValueError as error:  # It may hold the text, so ours is not chained to it.
        cause = f"not TOML: {error}"
    except RecursionError:
        cause = "a value is too deep to read"
    raise invalid("read prices", "", cause, _FORM)


def _read_tables(model: str, written: Any) -> list[tuple[str | None, _Table]]:
    """Each of a model's tables, after its endpoint."""
    action = f'read the prices of "{model}"'
    tables: dict[tuple[str | None, float], list[int]] = {}
    for index, table in enumerate(written if type(written) is list and written else [written]):
        at = "" if table is written else f"/{index}"
        if type(table) is not dict:
            raise invalid(action, at, "expected a table", _FORM)
        for key in table:
            if key not in _KEYS:
                cause = f"an unknown key; a table has only {', '.join(_KEYS)}"
                raise invalid(action, f"{at}/{key}", cause, _FORM)
        if type(endpoint := table.get("endpoint")) not in (str, type(None)) or endpoint == "":
            raise invalid(action, f"{at}/endpoint", "expected a name", 'Write endpoint = "house".')
        calls = endpoint, _microsecond(action, f"{at}/since", table.get("since"))
        if calls in tables:
            cause = "an earlier table has the same endpoint and the same since"
            raise invalid(action, at, cause, "Keep one of the two.")
        table = dict.fromkeys(("cache_read", "cache_write"), table.get("input")) | table
        tables[calls] = [_steps(action, f"{at}/{key}", table.get(key)) for key in _PRICES]
    return [(endpoint, (since, prices)) for (endpoint, since), prices in tables.items()]


def _microsecond(action: str, path: str, since: Any) -> float:
    if since is None:
        return float("-inf")
    if not isinstance(since, date):
        raise invalid(action, path, "expected a date with no quotes", "Write since = 2026-12-15.")
    moment = since if isinstance(since, datetime) else datetime.combine(since, time())
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - UNIX_EPOCH) // timedelta(microseconds=1)


def _steps(action: str, path: str, price: Any) -> int:
    if type(price) not in (int, Decimal) or not EXACT.is_finite(price):
        cause = "missing" if price is None else "expected a finite number with no quotes"
    elif not 0 <= price <= _HIGHEST_PRICE:
        cause = f"expected a price from 0 to {_HIGHEST_PRICE:,}"
    elif EXACT.quantize(price, _STEP) != price:
        cause = "more than 30 decimal places"
    else:
        return int(EXACT.divide(price, _STEP))
    raise invalid(action, path, cause, "Give dollars a million tokens, such as 2.5.")


class _PublishedPrices:
    """Asks `genai-prices`. Its updater is never started, so nothing uses the network."""

    def __init__(self) -> None:
        try:
            import genai_prices
        except ImportError as error:
            raise ImportError("published prices need the extra sprawl-wire[prices]") from error
        self._calc_price, self._usage = genai_prices.calc_price, genai_prices.Usage
        self._unknown: set[tuple[str, str]] = set()  # The package is slow to find no model.

    def cost(self, base_url: str, model: str, usage: Usage, t: int) -> Decimal | None:
        if (base_url, model) in self._unknown:
            return None
        plain, output, read, written = shares(usage)
        tokens = self._usage(
            input_tokens=plain + read + written,
            output_tokens=output,
            cache_read_tokens=read,
            cache_write_tokens=written,
        )
        try:
            moment = UNIX_EPOCH + timedelta(milliseconds=t)
            found = self._calc_price(
                tokens, model, provider_api_url=base_url, genai_request_timestamp=moment
            )
        except OverflowError:  # Past the year 9999.
            return None
        except LookupError:
            found = None
        if found and _is_own_host(base_url, found.provider.api_pattern):
            return found.total_price
        self._unknown.add((base_url, model))
        return None


def _is_own_host(base_url: str, api_pattern: str) -> bool:
    """The package matches only a URL's start, and would take api.openai.com.relay.test."""
    url, matched = slice_url(base_url), re.match(api_pattern, base_url)
    covered = matched is not None and matched.end() >= len(f"{url.scheme}://{url.host}")
    return (covered or url.host in BUILT_IN_PRESETS.hosts) and "@" not in url.authority
