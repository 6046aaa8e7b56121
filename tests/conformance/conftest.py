"""Checks against sprawling's published data and real serde_json, which live in ../shared."""

import json
import subprocess
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"


def _joined(value):
    # Text that looks like a key is stored in pieces.
    return "".join(value["concat"]) if value.keys() == {"concat"} else value


def pytest_generate_tests(metafunc):
    """A test that takes `frames_case` runs for each row of frames.jsonl, and so on."""
    for name in metafunc.fixturenames:
        if name.endswith("_case"):
            path = SHARED / "cases" / f"{name.removesuffix('_case').replace('_', '-')}.jsonl"
            rows = [
                json.loads(line, object_hook=_joined) for line in path.read_bytes().splitlines()
            ]
            assert rows
            metafunc.parametrize(name, rows, ids=lambda row: row.get("name") or row["rule"])


@pytest.fixture(scope="session")
def shared():
    return SHARED


@pytest.fixture(scope="session")
def serde():
    """Asks the referee: `serde(mode, text)` is what serde_json writes back, or None."""
    build = ["bash", SHARED / "serde-peer" / "build"]
    binary = subprocess.run(build, stdout=subprocess.PIPE, check=True, text=True).stdout.strip()
    with subprocess.Popen([binary], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as peer:

        def ask(mode, text):
            peer.stdin.write(f"{mode} {text}".replace("\n", "\r").encode() + b"\n")
            peer.stdin.flush()
            verdict, _, written = peer.stdout.readline().decode()[:-1].partition(" ")
            assert verdict in ("ok", "err")
            return written if verdict == "ok" else None

        yield ask
