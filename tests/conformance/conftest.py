"""Checks against real serde_json, and against the cases and published data in ../shared.

test_referee.py needs only cargo. The other files need ../shared beside the checkout.
"""

from pathlib import Path

import pytest

from conformance import referee
from conformance.helpers import rows_of

SHARED = Path(__file__).resolve().parents[3] / "shared"


def pytest_generate_tests(metafunc):
    """A test that takes `frames_case` runs for each row of frames.jsonl, and so on."""
    for name in metafunc.fixturenames:
        if name.endswith("_case"):
            path = SHARED / "cases" / f"{name.removesuffix('_case').replace('_', '-')}.jsonl"
            metafunc.parametrize(
                name, rows_of(path), ids=lambda row: row.get("name") or row["rule"]
            )


@pytest.fixture(scope="session")
def shared():
    return SHARED


@pytest.fixture(scope="session")
def serde():
    """Asks the referee: `serde(mode, text)` is what serde_json writes back, or None."""
    with referee.running() as ask:
        yield ask
