"""Times every public call and command. docs/performance.md has the figures that matter most."""

import argparse
import platform
from importlib.metadata import version

from . import calls, commands, frames, ledger, protocol, responses, rules

SUITES = {
    "frames": frames,
    "calls": calls,
    "protocol": protocol,
    "rules": rules,
    "responses": responses,
    "ledger": ledger,
    "commands": commands,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--only", choices=SUITES)
parser.add_argument("--seed", type=int, default=1, help="another seed gives other inputs")
arguments = parser.parse_args()

packages = (f"{name} {version(name)}" for name in ("pydantic", "orjson", "cattrs", "msgspec"))
print(f"Python {platform.python_version()} on {platform.machine()}: {', '.join(packages)}")
for name, suite in SUITES.items():
    if arguments.only in (None, name):
        suite.run(arguments.seed)
