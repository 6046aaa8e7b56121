"""HTTP to a provider, with httpx: what the worker's probe and the gateway's call share.

The reference secret:house/key is redeemed from the environment variable SECRET_HOUSE_KEY.
"""

import asyncio
import json
import os
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from typing import Any

import h11
import httpx

import sprawl_wire as sw
from sprawl_wire import rules

MAX_BODY_BYTES = 64 * 1024 * 1024
"""The most that is held in memory of one page, one error or one line of a stream."""

# Faults of the request itself, which would fail again on every retry. httpx lets h11's through.
UNSENDABLE = (
    h11.LocalProtocolError,
    httpx.LocalProtocolError,
    httpx.InvalidURL,
    httpx.UnsupportedProtocol,
    UnicodeError,
)
NOT_CONNECTED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)


class Failed(Exception):
    """A request failed. An HTTP library's own error is never kept: it can quote a key."""

    def __init__(self, refusal: sw.Refusal) -> None:
        super().__init__(refusal)
        self.refusal = refusal


def hopeless(cause: str, recovery: str, code: sw.ErrorCode = sw.ErrorCode.E_PROVIDER) -> Failed:
    """A failure that no retry and no other account can help."""
    action, retry = "call a provider", sw.Retry.NO
    return Failed(
        sw.Refusal(code=code, action=action, subject=cause, recovery=recovery, retry=retry)
    )


def variable_for(reference: str) -> str:
    return re.sub(r"\W", "_", reference).upper()


def redeem(reference: str) -> str:
    secret = os.environ.get(variable_for(reference))
    if secret is None:
        code = sw.ErrorCode.E_CREDENTIAL_MISSING
        raise sw.WireError(code, "redeem a secret", "", "it is not set", "Set its variable.")
    return secret


def client_for(endpoint: rules.Endpoint) -> httpx.AsyncClient:
    """It uses the machine's proxy only if the tuning says so, and follows no redirect."""
    # `trust_env=False` alone would also drop SSL_CERT_FILE, so the context is made apart from it.
    return httpx.AsyncClient(
        verify=httpx.create_ssl_context(),
        trust_env=endpoint.uses_proxy,
        limits=httpx.Limits(max_connections=endpoint.max_in_flight),
    )


@asynccontextmanager
async def exchange(
    http: httpx.AsyncClient, endpoint: rules.Endpoint, url: str, body: object = None
) -> AsyncIterator[httpx.Response]:
    """Post `body`, or with none get `url`, and give the answer with its body still unread.

    A probe and a call both go through here, so what a probe shows holds for a call.

    Raises:
        Failed: for a status outside 2xx or a fault of transport, while the block reads too.
        WireError: if a secret can't be redeemed.
    """
    headers = [(name.encode(), value.encode()) for name, value in endpoint.headers(redeem)]
    deadline = endpoint.timeout_ms / 1000
    method, streaming = "GET" if body is None else "POST", False
    idle_bound = None if body is None else endpoint.stream_idle_timeout_ms / 1000
    try:
        timeout = httpx.Timeout(None, read=idle_bound)
        request = http.build_request(method, url, headers=headers, json=body, timeout=timeout)
        # httpx's timeouts bound each read, and this one all that comes before a good answer.
        async with (
            asyncio.timeout(deadline) as waiting,
            aclosing(await http.send(request, stream=True)) as answer,
        ):
            if not answer.is_success:
                error = await read_body(answer)
                raise Failed(rules.http_failure(answer.status_code, answer.headers, error))
            waiting.reschedule(None)
            streaming = body is not None
            yield answer
        return
    except UNSENDABLE:
        recovery = "Attach the endpoint again, with a URL and headers that HTTP can carry."
        failed = hopeless("HTTP can't send this request", recovery, sw.ErrorCode.E_CONFIG_INVALID)
    except NOT_CONNECTED:
        failed = Failed(rules.transport_failure("connect"))
    except httpx.ReadTimeout:
        failed = Failed(rules.transport_failure("silence" if streaming else "exchange"))
    except (httpx.HTTPError, TimeoutError, ssl.SSLError):
        failed = Failed(rules.transport_failure("cut" if streaming else "exchange"))
    raise failed


async def read_body(answer: httpx.Response) -> bytes:
    body = bytearray()
    async for chunk in answer.aiter_bytes():
        body += chunk
        check_size(body)
    return bytes(body)


def check_size(held: bytearray) -> None:
    if len(held) > MAX_BODY_BYTES:
        raise hopeless(f"the answer is over {MAX_BODY_BYTES} bytes", "Check the base URL.")


def parsed(data: bytes | str) -> Any:
    """The JSON in `data`, or None if there is none."""
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None


def probe(endpoint: rules.Endpoint) -> tuple[rules.ProbedModel, ...] | rules.ProbeFailure:
    """The endpoint's models, from every page, or why they could not be read.

    It asks once, and blocks for up to `endpoint.timeout_ms`; from asyncio, run it in a thread.

    Raises:
        WireError: if a secret can't be redeemed. No fault of the provider's is raised.
    """
    try:
        return asyncio.run(_read_models(endpoint))
    except TimeoutError:
        failure = rules.transport_failure("exchange")
    except Failed as failed:
        failure = failed.refusal
    return rules.ProbeFailure(code=failure.code, subject=failure.subject)


async def _read_models(endpoint: rules.Endpoint) -> tuple[rules.ProbedModel, ...]:
    models = rules.ModelList(endpoint)
    async with client_for(endpoint) as http, asyncio.timeout(endpoint.timeout_ms / 1000):
        while models.url:
            async with exchange(http, endpoint, models.url) as answer:
                page = parsed(await read_body(answer))
            try:
                models.add(page)
            except sw.WireError as error:
                raise hopeless(error.cause, error.recovery) from None
    return models.rows
