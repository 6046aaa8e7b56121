"""What a call costs, by a city's own arithmetic."""

from operator import mul

from ..._codec import Model, derived
from ...errors import ErrorCode, WireError
from ...frames.payloads.calls import Usage
from ...frames.scalars import u64
from ..text import U64_MAX


class Prices(Model, frozen=True):
    """A model's prices, in micro-dollars a million tokens: 3_000_000 is $3."""

    input: u64
    output: u64
    cache_read: u64 = derived("input")
    cache_write: u64 = derived("input")


def cost(usage: Usage, prices: Prices) -> int | None:
    """The micro-dollars that a city bills for `usage`. None if all four prices are 0: unpriced.

    Plain input, output, cache reads and cache writes are each rounded down, and then added.

    Raises:
        WireError: `E_INVALID_ARGS` if tokens times their price is over 2^64-1.
    """
    rates = prices.input, prices.output, prices.cache_read, prices.cache_write
    if not any(rates):
        return None
    products = list(map(mul, shares(usage), rates))
    if max(products) > U64_MAX:
        cause, recovery = "tokens times their price is over 2^64-1", "Check the price's unit."
        raise WireError(ErrorCode.E_INVALID_ARGS, "price a call", "", cause, recovery)
    return sum(product // 1_000_000 for product in products)


def shares(usage: Usage) -> tuple[int, int, int, int]:
    """The tokens that each have their own price: plain input, output, cache reads and writes."""
    read, written = usage.cache_read_tokens or 0, usage.cache_write_tokens or 0
    return max(usage.input_tokens - read - written, 0), usage.output_tokens, read, written
