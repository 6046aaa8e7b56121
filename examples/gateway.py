"""Streams calls to the model that is chosen as main, honouring the whole of its tuning.

Usage: python examples/gateway.py LEDGER PROMPT...

It prints the lines of each answer, and then its usage and cost. Several prompts are sent at once,
and their lines are numbered. Retries are noted on standard error.

The reference secret:house/key is redeemed from the environment variable SECRET_HOUSE_KEY.
"""

import asyncio
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import httpx
from provider import Failed, client_for, exchange, usable_accounts, with_retries
from streams import read_stream

import sprawl_wire as sw
from sprawl_wire import rules


class Gateway:
    """Make one for each endpoint, since the limit on calls in flight is the endpoint's."""

    def __init__(self, endpoint: rules.Endpoint, http: httpx.AsyncClient) -> None:
        self.endpoint, self.http = endpoint, http
        self.in_flight = asyncio.Semaphore(endpoint.max_in_flight)
        self.held: str | None = None  # The account that last answered, whose cache is warm.

    async def stream(
        self, body: Mapping[str, Any], relay: Callable[[str], None]
    ) -> rules.Usage | None:
        """Post a body from `Call.body`. After a retry, `relay` gets the answer from its start."""

        async def send(endpoint: rules.Endpoint) -> rules.Usage | None:
            async with (
                self.in_flight,
                exchange(self.http, endpoint, endpoint.call_url, body) as answer,
            ):
                return await read_stream(answer, endpoint.face, relay)

        attempts = self.endpoint.attempts(usable_accounts(self.endpoint), self.held)
        usage = await with_retries(attempts, send)
        self.held = attempts.account
        return usage


def main_call(ledger: str) -> rules.Call:
    book = rules.Book()
    # A worker may be writing the last line just now. The book then holds all before it.
    with Path(ledger).open("rb") as lines, suppress(rules.TornTail):
        book.feed(lines)
    return book.call(sw.ModelTag.MAIN)


def asking(prompt: str, face: sw.DialectKind) -> dict[str, Any]:
    """The caller's part of a body. `Call.body` adds the model, its ceiling and the tuning."""
    turns = [{"role": "user", "content": prompt}]
    return {"input" if face is sw.DialectKind.OPEN_AI_RESPONSES else "messages": turns}


def bill(usage: rules.Usage | None, choice: rules.ModelSelected) -> str:
    if usage is None:
        return "Usage and cost are unknown: the provider reported no usage."
    prices = rules.Prices(
        input=choice.input_price,
        output=choice.output_price,
        cache_read=choice.cache_read_price,
        cache_write=choice.cache_write_price,
    )
    cost = rules.cost(usage, prices)
    return f"{usage!r}, cost {'unpriced' if cost is None else f'{cost} micro-dollars'}"


def show(prefix: str, line: str) -> None:
    # As bytes, so that the provider's text passes whatever the terminal's encoding is.
    sys.stdout.buffer.write(f"{prefix}{line}\n".encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()


async def answer(gateway: Gateway, call: rules.Call, prompt: str, prefix: str) -> bool:
    """Whether it was answered. One prompt's failure does not stop the others."""
    try:
        body = call.body(asking(prompt, call.endpoint.face), stream=True)
        usage = await gateway.stream(body, partial(show, prefix))
        show(prefix, bill(usage, call.choice))
    except (Failed, sw.WireError) as error:
        print(f"{prefix}Gave up: {error}", file=sys.stderr)
        return False
    return True


async def main(ledger: str, *prompts: str) -> int:
    call = main_call(ledger)
    async with client_for(call.endpoint) as http:
        gateway = Gateway(call.endpoint, http)
        answered = await asyncio.gather(
            *(
                answer(gateway, call, prompt, f"[{number}] " if len(prompts) > 1 else "")
                for number, prompt in enumerate(prompts, 1)
            )
        )
    return 0 if all(answered) else 1


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    try:
        sys.exit(asyncio.run(main(*sys.argv[1:])))
    except (sw.WireError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
