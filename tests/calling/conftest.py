"""The examples that call a provider, run in this process against stand-ins on 127.0.0.1."""

import asyncio
import importlib
import os
from typing import NamedTuple

import pytest

import sprawl_wire as sw
import stand_in_provider
from rules_support import PRICES
from sprawl_wire import rules
from support import ROOT


class Done(NamedTuple):
    status: int
    lines: list[str]
    errors: list[str]


@pytest.fixture(autouse=True)
def _environment(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SECRET_HOUSE_KEY", stand_in_provider.SECRET)


@pytest.fixture
def provider():
    with stand_in_provider.provider() as server:
        server.team = None
        yield server


@pytest.fixture
def plumbing():
    """examples/provider.py"""
    return importlib.import_module("provider")


@pytest.fixture
def store(tmp_path, provider):
    """Writes a ledger whose main model is at `provider`. Keywords are the stored endpoint's."""

    def write(chosen=(), **stored):
        endpoint = {
            "name": "house",
            "base_url": f"http://{provider.address}/v1",
            "dialect": "open_ai",
            "models": ["m"],
            "auth": "secret:house/key",
        }
        choice = {"tag": "main", "endpoint": "house", "model": "m", "context_tokens": 0}
        choice |= PRICES | {"max_output_tokens": 20} | dict(chosen)
        first = rules.next_event(None, "endpoint_attached", sw.Payload.of(endpoint | stored), t=0)
        second = rules.next_event(first, "model_selected", sw.Payload.of(choice), t=0)
        path = tmp_path / "ledger.jsonl"
        path.write_text(f"{first.model_dump_json()}\n{second.model_dump_json()}\n", "utf-8")
        return path

    return write


@pytest.fixture
def gateway(capfdbinary):
    """Runs examples/gateway.py. Nothing that it prints may repeat a key or a provider's error."""

    def run(ledger, *prompts, **options):
        main = importlib.import_module("gateway").main
        status = asyncio.run(main(ledger, *prompts or ["hi"], **options))
        output, errors = (text.decode() for text in capfdbinary.readouterr())
        assert "canary" not in output + errors
        assert stand_in_provider.SECRET not in output + errors
        return Done(status, output.split("\n")[:-1], errors.splitlines())

    return run
