"""Whole processes: the import, and the command line."""

import compileall
import random
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import sprawl_wire as sw

from . import samples
from .timing import duration, print_table, race


def _python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return partial(subprocess.run, command, check=True, capture_output=True)


def run(seed):
    compileall.compile_dir(Path(sw.__file__).parent, quiet=1)  # As an install does.
    rng, cli = random.Random(seed), partial(_python, "-m", "sprawl_wire")
    took = race(
        {
            "`from pydantic import BaseModel`": _python("-c", "from pydantic import BaseModel"),
            "that, and declaring one model": _python(
                "-c", "from pydantic import BaseModel\nclass One(BaseModel): field: int"
            ),
            "`import sprawl_wire`": _python("-c", "import sprawl_wire"),
            "`import sprawl_wire.rules`": _python("-c", "import sprawl_wire.rules"),
            "`sprawl-wire check`": cli("check"),
        }
    )
    frames = [sw.encode(samples.event(rng, seq)) for seq in range(1000)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "frames.jsonl")
        samples.write_lines(path, frames, 1_000_000)
        took |= race({"`sprawl-wire validate`, a million events": cli("validate", path)}, rounds=1)
    rows = [[name, duration(seconds)] for name, seconds in took.items()]
    print_table("Whole processes", ["Command", "Time"], rows)
