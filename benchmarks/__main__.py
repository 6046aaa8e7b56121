"""Times every public call and command. docs/performance.md has the figures that matter most."""

import argparse
import platform
from importlib import import_module
from importlib.metadata import version

SUITES = ("frames", "calls", "protocol", "rules", "responses", "ledger", "commands")

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--only", choices=SUITES)
parser.add_argument("--seed", type=int, default=1, help="another seed gives other inputs")
arguments = parser.parse_args()

packages = (f"{name} {version(name)}" for name in ("pydantic", "orjson", "cattrs", "msgspec"))
print(f"Python {platform.python_version()} on {platform.machine()}: {', '.join(packages)}")
for name in SUITES:
    if arguments.only in (None, name):
        # Only now, since a large peer such as an SDK slows every later garbage collection.
        import_module(f".{name}", __package__).run(arguments.seed)
