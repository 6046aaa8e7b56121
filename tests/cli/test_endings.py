"""No command ends in a traceback."""

import os
import signal
import subprocess
import sys

import pytest

from support import ROOT

COMMAND = [sys.executable, "-m", "sprawl_wire"]
EXAMPLES = ROOT / "examples"
SPEND = ["spend", EXAMPLES / "sample-ledger.jsonl", "--prices", EXAMPLES / "prices.toml"]


@pytest.mark.parametrize("arguments", [["--help"], ["export", "contract"], SPEND])
def test_a_closed_pipe(arguments, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run([*COMMAND, *arguments], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(sys.platform == "win32", reason="it closes a descriptor in the child")
def test_with_standard_error_closed_no_note_gets_into_the_report():
    command = [*COMMAND, "spend", os.devnull, "--format=json"]
    assert subprocess.check_output(command, preexec_fn=lambda: os.close(2)) == b"[]\n"


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c():
    with subprocess.Popen(
        [*COMMAND, "validate", ROOT / "golden" / "frames" / "server" / "lagged.json", "-"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test run in the background may have been told to ignore this signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert b"1 read" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")
