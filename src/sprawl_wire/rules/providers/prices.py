"""What a call costs, by a city's own arithmetic."""

from ..._codec import Model, derived
from ...errors import ErrorCode, WireError
from ...frames.payloads.calls import Usage
from ...frames.scalars import u64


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
    if not (prices.input or prices.output or prices.cache_read or prices.cache_write):
        return None
    read, written = usage.cache_read_tokens or 0, usage.cache_write_tokens or 0
    shares = (
        max(usage.input_tokens - read - written, 0) * prices.input,
        usage.output_tokens * prices.output,
        read * prices.cache_read,
        written * prices.cache_write,
    )
    if max(shares) >= 2**64:
        cause, recovery = "tokens times their price is over 2^64-1", "Check the price's unit."
        raise WireError(ErrorCode.E_INVALID_ARGS, "price a call", "", cause, recovery)
    return sum(share // 1_000_000 for share in shares)
