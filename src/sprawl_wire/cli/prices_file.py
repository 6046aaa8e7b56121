"""Reads a user's own prices: TOML, with a table for each model, in dollars a million tokens."""

import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Any

from .._codec import without_bom
from ..rules import Prices
from .command import CannotRun

_KEYS = tuple(Prices.model_fields)
_MICRO_DOLLAR = Decimal("0.000001")
_HIGHEST = (2**64 - 1) * _MICRO_DOLLAR


def read_prices(name: str) -> dict[str, Prices]:
    """Each model's prices, or `CannotRun`."""
    try:
        tables = tomllib.loads(without_bom(Path(name).read_text("utf-8")), parse_float=Decimal)
        return {model: _prices(model, table) for model, table in tables.items()}
    except OSError as error:
        cause = error.strerror
    except UnicodeDecodeError:
        cause = "not UTF-8; save it as UTF-8"
    except tomllib.TOMLDecodeError as error:
        cause = f"not TOML: {error}"
    except (RecursionError, ArithmeticError):
        cause = "a value is too deep or too large to read"
    except ValueError as error:
        cause = str(error)
    raise CannotRun(f"{name}: {cause}")


def _prices(model: str, table: Any) -> Prices:
    if not isinstance(table, dict):
        raise ValueError(f'"{model}" is not a table; write ["model id"], and its prices under it')
    for key, value in table.items():
        if key not in _KEYS:
            quote = f'; if the id has a dot, quote it: ["{model}.{key}"]'
            hint = quote if isinstance(value, dict) else f"; the keys are {', '.join(_KEYS)}"
            raise ValueError(f'["{model}"] has the unknown key "{key}"{hint}')
    for key in ("input", "output"):
        if key not in table:
            raise ValueError(f'["{model}"] has no {key} price')
    return Prices(**{key: _micros(f'["{model}"] {key}', price) for key, price in table.items()})


def _micros(name: str, written: Any) -> int:
    if type(written) not in (int, Decimal) or not (dollars := Decimal(written)).is_finite():
        raise ValueError(f"{name} must be a finite number with no quotes, such as 2.5")
    if dollars < 0:
        raise ValueError(f"{name} is negative")
    if dollars > _HIGHEST:
        raise ValueError(f"{name} is too large")
    if dollars != dollars.quantize(_MICRO_DOLLAR):
        raise ValueError(f"{name} is finer than a millionth; give dollars a million tokens")
    return int(dollars / _MICRO_DOLLAR)
