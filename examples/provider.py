"""HTTP to a provider, with httpx: what a probe and a call share.

The reference secret:house/key is redeemed from the environment variable SECRET_HOUSE_KEY.
"""

import asyncio
import json
import os
import re
import ssl
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, TypeVar

import h11
import httpx

import sprawl_wire as sw
from sprawl_wire import rules

T = TypeVar("T")

MAX_BODY_BYTES = 64 * 1024 * 1024
"""The most that is held in memory of one page, one error or one event of a stream."""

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

    def __str__(self) -> str:
        return f"{self.refusal.code}: {self.refusal.subject}. {self.refusal.recovery}"


def hopeless(cause: str, recovery: str, code: sw.ErrorCode = sw.ErrorCode.E_PROVIDER) -> Failed:
    """A failure that no retry and no other account can help."""
    action, retry = "call a provider", sw.Retry.NO
    return Failed(
        sw.Refusal(code=code, action=action, subject=cause, recovery=recovery, retry=retry)
    )


def unsendable() -> Failed:
    cause = "HTTP can't carry this request's URL, headers or body"
    recovery = "Check that its text is Unicode, and that no header such as content-length is set."
    return hopeless(cause, recovery, sw.ErrorCode.E_CONFIG_INVALID)


def variable_for(reference: str) -> str:
    return re.sub(r"\W", "_", reference).upper()


def redeem(reference: str) -> str:
    secret = os.environ.get(variable_for(reference))
    if secret is None:
        cause = "a secret's environment variable is not set"
        recovery = "A reference such as secret:house/key is read from SECRET_HOUSE_KEY."
        raise sw.WireError(sw.ErrorCode.E_CREDENTIAL_MISSING, "get a secret", "", cause, recovery)
    return secret


def usable_accounts(endpoint: rules.Endpoint) -> list[str]:
    """Those that need no secret, or whose secret is set."""
    return [
        account.id
        for account in endpoint.tuning.accounts or ()
        if account.reference is None or os.environ.get(variable_for(account.reference), "").strip()
    ]


async def with_retries(
    attempts: rules.Attempts, send: Callable[[rules.Endpoint], Awaitable[T]]
) -> T:
    """What `send` gives, once it does not raise `Failed`. Each retry is noted on standard error.

    Raises:
        Failed: when `attempts` says to give up.
    """
    while True:
        try:
            return await send(attempts.endpoint)
        except Failed as failed:
            failure = failed.refusal
        step = attempts.after(failure)
        if isinstance(step, sw.Refusal):
            raise Failed(step)
        account = f" as account {attempts.account}" if attempts.account else ""
        print(f"Retrying{account} in {step.wait_ms} ms: {failure.subject}.", file=sys.stderr)
        await asyncio.sleep(step.wait_ms / 1000)


def client_for(endpoint: rules.Endpoint) -> httpx.AsyncClient:
    """It uses the machine's proxy only if the tuning says so, and follows no redirect.

    Raises:
        WireError: if the machine's proxy or certificate settings can't be used.
    """
    try:
        return httpx.AsyncClient(
            # `trust_env=False` would also drop SSL_CERT_FILE, so the context is made apart from it.
            verify=_ssl_context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")),
            trust_env=endpoint.uses_proxy,
            limits=httpx.Limits(max_connections=None),  # The caller keeps to `max_in_flight`.
            # It keeps no cookie, since one account's session must not go out with another's key.
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        )
    except (ValueError, ImportError, OSError, httpx.InvalidURL):
        cause = "httpx can't use this machine's proxy or certificate settings"
    recovery = "Check the ..._PROXY variables and SSL_CERT_FILE."
    raise sw.WireError(sw.ErrorCode.E_CONFIG_INVALID, "call a provider", "", cause, recovery)


@cache
def _ssl_context(*certificate_settings: str | None) -> ssl.SSLContext:
    """Loading certificates is slow, so it is done again only if their settings change."""
    return httpx.create_ssl_context()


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
    method = "GET" if body is None else "POST"
    idle_bound = None if body is None else endpoint.stream_idle_timeout_ms / 1000
    # Connecting gives up before the deadline does, so that we know that nothing was sent.
    timeout = httpx.Timeout(None, read=idle_bound, connect=endpoint.timeout_ms / 1000 / 2)
    streaming, refused = False, None
    try:
        request = http.build_request(method, url, headers=headers, json=body, timeout=timeout)
        # httpx's timeout bounds each silence. This deadline lasts until a good answer begins.
        async with (
            asyncio.timeout(endpoint.timeout_ms / 1000) as deadline,
            aclosing(await http.send(request, stream=True)) as answer,
        ):
            if not answer.is_success:
                # The status still counts if its body breaks off or never comes.
                refused = Failed(rules.http_failure(answer.status_code, answer.headers, b""))
                error = await read_body(answer)
                raise Failed(rules.http_failure(answer.status_code, answer.headers, error))
            deadline.reschedule(None)
            streaming = body is not None
            yield answer
        return
    except UNSENDABLE:
        failed = unsendable()
    except NOT_CONNECTED:
        failed = Failed(rules.transport_failure("connect"))
    except httpx.ReadTimeout:
        failed = Failed(rules.transport_failure("silence"))
    except (httpx.HTTPError, TimeoutError, ssl.SSLError):
        failed = Failed(rules.transport_failure("cut" if streaming else "exchange"))
    raise refused or failed


async def read_body(answer: httpx.Response) -> bytes:
    body = bytearray()
    async for chunk in answer.aiter_bytes():
        body += chunk
        check_size(len(body))
    return bytes(body)


def check_size(held: int) -> None:
    if held > MAX_BODY_BYTES:
        raise hopeless(f"the answer is over {MAX_BODY_BYTES} bytes", "Check the base URL.")


def parsed(data: bytes) -> Any:
    """The JSON in `data`, or None if there is none."""
    try:
        return json.loads(data.decode("utf-8-sig", "replace"))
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
