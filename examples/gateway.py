"""Streams calls to the model that is chosen as main, honouring the whole of its tuning.

It prints the lines of each answer, and then its usage and cost. Several prompts are sent at once,
and their lines are numbered. Retries are noted on standard error.

The reference secret:house/key is redeemed from the environment variable SECRET_HOUSE_KEY.
"""

import argparse
import asyncio
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import httpx
from provider import Failed, client_for, exchange, hopeless, usable_accounts, with_retries
from relay import Relay

import sprawl_wire as sw
from sprawl_wire import rules

Record = Callable[[rules.Endpoint, rules.Completion | sw.Refusal], None]


class Gateway:
    """Make one for each endpoint, since the limit on calls in flight is the endpoint's.

    Args:
        record: gets each send that was answered, or that failed and may have been billed.
    """

    def __init__(
        self, endpoint: rules.Endpoint, http: httpx.AsyncClient, record: Record | None = None
    ) -> None:
        self.endpoint, self.http, self.record = endpoint, http, record
        self.in_flight = asyncio.Semaphore(endpoint.max_in_flight)
        self.held: str | None = None  # The account that last answered, whose cache is warm.

    async def stream(
        self, body: Mapping[str, Any], show: Callable[[str], None]
    ) -> rules.Completion:
        """Post a body from `Call.body`, and give `show` each line of the answer."""

        async def send(endpoint: rules.Endpoint) -> rules.Completion:
            relay = Relay(show)
            async with self.in_flight:
                outcome = await self._send_once(endpoint, body, relay)
            if isinstance(outcome, rules.Completion):
                relay.flush()
                return outcome
            if relay.has_begun:  # A retry would put a second answer into the same stream.
                raise hopeless(f"{outcome.subject}, after part of the answer", outcome.recovery)
            raise Failed(outcome)

        attempts = self.endpoint.attempts(usable_accounts(self.endpoint), self.held)
        completion = await with_retries(attempts, send)
        self.held = attempts.account
        return completion

    async def _send_once(
        self, endpoint: rules.Endpoint, body: Mapping[str, Any], relay: Relay
    ) -> rules.Completion | sw.Refusal:
        reader, answered, fault = rules.ResponseReader(endpoint.face), False, None
        try:
            async with exchange(self.http, endpoint, endpoint.call_url, body) as answer:
                answered = True
                await relay.follow(answer, reader)
        except (Failed, sw.WireError) as error:
            fault = error.refusal
        finally:  # A send that we cancel, or can't relay, may be billed all the same.
            outcome = reader.finish()
            if self.record and (answered or fault is None or fault.retry is sw.Retry.UNKNOWN):
                self.record(endpoint, outcome)
        # If the connection broke after the answer or an error was whole, that one stands.
        return fault if fault and is_unfinished(outcome) else outcome


def is_unfinished(outcome: rules.Completion | sw.Refusal) -> bool:
    details = outcome.provider if isinstance(outcome, sw.Refusal) else None
    return details is not None and details.value()["kind"] in ("cut", "unreadable")


def book_in(ledger: str) -> rules.Book:
    book = rules.Book()
    # A worker may be writing the last line just now. The book then holds all before it.
    with Path(ledger).open("rb") as lines, suppress(rules.TornTail):
        book.feed(lines)
    return book


def asking(prompt: str, face: sw.DialectKind) -> dict[str, Any]:
    """The caller's part of a body. `Call.body` adds the model, its ceiling and the tuning."""
    turns = [{"role": "user", "content": prompt}]
    return {"input" if face is sw.DialectKind.OPEN_AI_RESPONSES else "messages": turns}


def bill(call: rules.Call, completion: rules.Completion) -> str:
    if completion.usage is None:
        return "Usage and cost are unknown: the provider reported no usage that we can read."
    cost = call.returned(completion).billed_usd_micros
    return f"{completion.usage!r}, cost {'unpriced' if cost is None else f'{cost} micro-dollars'}"


def show(prefix: str, line: str) -> None:
    # As bytes, so that the provider's text passes whatever the terminal's encoding is.
    sys.stdout.buffer.write(f"{prefix}{line}\n".encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()


async def answer(gateway: Gateway, call: rules.Call, prompt: str, prefix: str) -> bool:
    """Whether it was answered. One prompt's failure does not stop the others."""
    try:
        body = call.body(asking(prompt, call.endpoint.face), stream=True)
        show(prefix, bill(call, await gateway.stream(body, partial(show, prefix))))
    except (Failed, sw.WireError) as error:
        print(f"{prefix}Gave up: {error}", file=sys.stderr)
        return False
    return True


async def main(ledger: str, *prompts: str, record: Path | None = None) -> int:
    book, recorder = book_in(ledger), None
    call = book.call(sw.ModelTag.MAIN)
    if record:
        from recorder import Recorder  # Only this part needs Unix, for its file lock.

        if record.exists() and record.samefile(ledger):
            sys.exit("Record in a file of its own. Only a ledger's one writer may append to it.")
        recorder = Recorder(record, book, call)
    async with client_for(call.endpoint) as http:
        gateway = Gateway(call.endpoint, http, recorder.record if recorder else None)
        answered = await asyncio.gather(
            *(
                answer(gateway, call, prompt, f"[{number}] " if len(prompts) > 1 else "")
                for number, prompt in enumerate(prompts, 1)
            )
        )
    return 0 if all(answered) else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ledger", metavar="LEDGER", help="the ledger that chooses the model")
    parser.add_argument("prompts", metavar="PROMPT", nargs="+")
    parser.add_argument("--record", metavar="FILE", type=Path, help="append the calls to a ledger")
    options = parser.parse_intermixed_args()
    try:
        sys.exit(asyncio.run(main(options.ledger, *options.prompts, record=options.record)))
    except (sw.WireError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
