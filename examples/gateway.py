"""Probes an endpoint and streams a call to it, with httpx.

Usage: python examples/gateway.py LEDGER PROMPT

It calls the model that is chosen as main. The reference secret:house/key is redeemed from the
environment variable SECRET_HOUSE_KEY.
"""

import asyncio
import os
import re
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import httpx

import sprawl_wire as sw
from sprawl_wire import rules


def redeem(reference: str) -> str:
    secret = os.environ.get(re.sub(r"\W", "_", reference).upper())
    if secret is None:
        code = sw.ErrorCode.E_CREDENTIAL_MISSING
        raise sw.WireError(code, "redeem a secret", "", "it is not set", "Set its variable.")
    return secret


def client_for(endpoint: rules.Endpoint) -> httpx.AsyncClient:
    """One setup for the probe and the call, so that what the probe shows holds for the call."""
    headers = [(name.encode(), value.encode()) for name, value in endpoint.headers(redeem)]
    return httpx.AsyncClient(headers=headers, trust_env=endpoint.uses_proxy, timeout=None)


def listed(row: Any) -> rules.ProbedModel:
    try:
        return rules.ProbedModel(id=row["id"], context_tokens=row.get("context_length"))
    except sw.WireError:  # An odd figure is an unknown one.
        return rules.ProbedModel(id=row["id"])


async def probe(endpoint: rules.Endpoint) -> list[rules.ProbedModel] | rules.ProbeFailure:
    async with client_for(endpoint) as http:
        try:
            # httpx's own timeouts bound each read, and this deadline is for the whole request.
            async with asyncio.timeout(endpoint.timeout_ms / 1000):
                response = (await http.get(endpoint.models_url)).raise_for_status()
            return [listed(row) for row in response.json()["data"]]
        except httpx.HTTPStatusError as error:
            subject = f"HTTP {error.response.status_code}"
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
            subject = type(error).__name__  # Its text can hold the URL or a header.
        except (ValueError, LookupError, TypeError, RecursionError):
            subject = "the answer is not a list of models"
    return rules.ProbeFailure(code=sw.ErrorCode.E_PROVIDER, subject=subject)


async def stream(endpoint: rules.Endpoint, body: dict[str, Any]) -> AsyncIterator[str]:
    """The lines of the answer. It may take any time, so long as it is never silent for long."""
    timeout = httpx.Timeout(endpoint.timeout_ms / 1000, read=endpoint.stream_idle_timeout_ms / 1000)
    async with (
        client_for(endpoint) as http,
        http.stream("POST", endpoint.call_url, json=endpoint.body(body), timeout=timeout) as answer,
    ):
        async for line in answer.raise_for_status().aiter_lines():
            yield line


async def main(ledger: str, prompt: str) -> None:
    with Path(ledger).open("rb") as lines:
        book = rules.Book.replay(lines)
    choice = book.choice(sw.ModelTag.MAIN)
    if choice is None:
        sys.exit("No model is chosen as main.")
    endpoint = book.endpoint(choice.endpoint)
    if isinstance(found := await probe(endpoint), rules.ProbeFailure):
        sys.exit(f"The probe of {endpoint.label} failed: {found.subject}")

    # A body is the gateway's to build. This one suits the chat and messages faces.
    body = {
        "model": choice.model,
        "stream": True,
        "messages": [{"role": "user", "content": prompt}],
    }
    ceiling = {"max_tokens": choice.max_output_tokens} if choice.max_output_tokens else {}
    try:
        async for line in stream(endpoint, body | ceiling):
            print(line, flush=True)
    except httpx.ReadTimeout:
        sys.exit(f"Dropped after {endpoint.stream_idle_timeout_ms} ms of silence.")
    except httpx.HTTPError as error:
        sys.exit(f"The call failed: {type(error).__name__}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        asyncio.run(main(*sys.argv[1:]))
    except (sw.WireError, OSError) as error:
        sys.exit(str(error))
