"""Calls the model that is chosen as main through the official openai or anthropic SDK.

Usage: python examples/official_sdks.py LEDGER PROMPT

It posts our URL, headers and body through the SDK's client, because the usual way goes wrong:
`base_url=` doubles /v1 or puts the path after a query, `create(**body)` refuses keys such as top_k,
and keys and headers from the environment are sent to whichever host is called.

It prints the answer, and then its usage and cost. Secrets are redeemed as in gateway.py. It needs
anthropic 2.25 and openai 3.77, or later ones.
"""

import asyncio
import json
import ssl
import sys
from collections.abc import Mapping
from functools import partial
from typing import Any, TypeAlias

import anthropic
import h11
import openai
from anthropic.types import Message
from openai.types.chat import ChatCompletion
from openai.types.responses import Response
from provider import Failed, hopeless, parsed, redeem, unsendable, usable_accounts, with_retries

import sprawl_wire as sw
from gateway import asking, bill, book_in, show
from sprawl_wire import rules

Answer: TypeAlias = Message | ChatCompletion | Response
ANSWERS: dict[sw.DialectKind, type[Answer]] = {
    sw.DialectKind.ANTHROPIC: Message,
    sw.DialectKind.OPEN_AI: ChatCompletion,
    sw.DialectKind.OPEN_AI_RESPONSES: Response,
}


def client_for(sdk: Any, endpoint: rules.Endpoint) -> Any:
    """A client of either SDK. The two have the same shape, but share no types."""
    # As bytes, since a value need not be ASCII.
    ours = {name: value.encode() for name, value in endpoint.joined_headers(redeem).items()}

    async def replace_headers(request: Any) -> None:
        # None of the SDK's own is kept, since it takes keys and headers from the environment.
        request.headers.clear()
        request.headers["host"] = request.url.netloc.decode()
        request.headers["content-length"] = str(len(request.content))
        request.headers["content-type"] = "application/json"
        request.headers.update(ours)

    http = sdk.DefaultAsyncHttpxClient(
        event_hooks={"request": [replace_headers]},
        verify=ssl.create_default_context(),  # It reads SSL_CERT_FILE whatever `trust_env` is.
        trust_env=endpoint.uses_proxy,
        follow_redirects=False,  # A redirect would take the key to another host.
    )
    client_type = sdk.AsyncAnthropic if sdk is anthropic else sdk.AsyncOpenAI
    # A key of its own stops the SDK from looking for one. Retries and the deadline are ours.
    return client_type(
        api_key="unused", base_url=endpoint.base_url, http_client=http, max_retries=0, timeout=None
    )


async def post(
    body: Mapping[str, Any], endpoint: rules.Endpoint
) -> tuple[Answer, rules.Completion]:
    """Send `body` once. Gives the SDK's own model of the answer, and its usage, or `Failed`."""
    sdk: Any = anthropic if endpoint.face is sw.DialectKind.ANTHROPIC else openai
    async with client_for(sdk, endpoint) as client:
        try:
            async with asyncio.timeout(endpoint.timeout_ms / 1000):
                # As bytes, since the SDK would take an error with the status 200 for an answer.
                data = await client.post(endpoint.call_url, body=body, cast_to=bytes)
            return read_answer(data, endpoint.face)
        except sdk.APIStatusError as error:
            reply = error.response
            failed = Failed(rules.http_failure(reply.status_code, reply.headers, reply.content))
        except sdk.APIConnectionError as error:
            failed = failure_behind(error.__cause__)
        except TimeoutError:
            failed = Failed(rules.transport_failure("exchange"))
        except (h11.LocalProtocolError, ValueError):
            failed = unsendable()
    raise failed


def read_answer(data: bytes, face: sw.DialectKind) -> tuple[Answer, rules.Completion]:
    reader = rules.ResponseReader(face)
    reader.feed(data)
    if isinstance(outcome := reader.finish(), sw.Refusal):
        raise Failed(outcome)
    if not isinstance(fields := parsed(data), dict):
        raise hopeless("a stream came, though none was asked for", "Use gateway.py for this host.")
    return ANSWERS[face].model_construct(**fields), outcome


def failure_behind(cause: BaseException | None) -> Failed:
    """By name, since the SDKs' HTTP package changes from one release to another."""
    name = type(cause).__name__
    if name in ("LocalProtocolError", "UnsupportedProtocol"):
        return unsendable()
    connected = name not in ("ConnectError", "ProxyError")
    return Failed(rules.transport_failure("exchange" if connected else "connect"))


async def main(ledger: str, prompt: str) -> None:
    call = book_in(ledger).call(sw.ModelTag.MAIN)
    body = call.body(asking(prompt, call.endpoint.face), stream=False)
    attempts = call.endpoint.attempts(usable_accounts(call.endpoint))
    answer, completion = await with_retries(attempts, partial(post, body))
    show("", json.dumps(answer.to_dict(warnings=False), ensure_ascii=False))
    show("", bill(call, completion))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        asyncio.run(main(*sys.argv[1:]))
    except (Failed, sw.WireError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
