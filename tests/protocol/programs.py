"""Runs the example worker and client as processes, on ports of 127.0.0.1 that the system picks."""

import os
import subprocess
import sys
from contextlib import contextmanager

import sprawl_wire as sw
import stand_in_provider
from support import ROOT, attach

TOKEN = "let me in"
PATIENCE_S = 60
ENVIRONMENT = os.environ | {"SPRAWL_TOKEN": TOKEN, "SECRET_HOUSE_KEY": stand_in_provider.SECRET}


def command_line(name, *arguments):
    return [sys.executable, ROOT / "examples" / f"{name}.py", *map(str, arguments)]


def run(*command, **variables):
    options = {"capture_output": True, "text": True, "timeout": PATIENCE_S}
    return subprocess.run(command_line(*command), env=ENVIRONMENT | variables, **options)


@contextmanager
def worker(ledger, **options):
    """The process, with its `url`. It ends by SIGKILL, as in a crash."""
    command = command_line("worker", ledger)
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, **options) as process:
        try:
            process.url = process.stdout.readline().decode().strip()
            assert process.url.startswith("ws://127.0.0.1:")
            yield process
        finally:
            process.kill()


@contextmanager
def open_provider():
    """The stand-in provider, wanting only its key."""
    with stand_in_provider.provider() as provider:
        provider.team = None
        yield provider


def house(address, **fields):
    return attach(base_url=address, secret="secret:house/key", idem=sw.new_idem(), **fields)


def probe(address):
    usual = house(address)
    return sw.ProbeEndpoint(
        **{name: getattr(usual, name) for name in sw.ProbeEndpoint.model_fields}
    )
