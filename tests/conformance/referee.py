"""Builds and asks the referee in serde-peer/. As a script, it rewrites the goldens through it."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

CRATE = Path(__file__).resolve().parent / "serde-peer"
GOLDEN = CRATE.parents[2] / "golden"
DEBIAN_CRATES = Path("/usr/share/cargo/registry")


def build():
    """The referee's binary, from Debian's crates if they are installed, or else by plain cargo."""
    command = ["cargo", "build", "--quiet", "--target-dir", "target"]
    needed = ("serde", "serde_derive", "serde_json", "indexmap")
    if all(any(DEBIAN_CRATES.glob(f"{crate}-[0-9]*")) for crate in needed):
        # A lock file left by plain cargo would ask for versions that Debian lacks.
        (CRATE / "Cargo.lock").unlink(missing_ok=True)
        command += ["--offline", "--config", 'source.crates-io.replace-with="debian"']
        command += ["--config", f'source.debian.directory="{DEBIAN_CRATES}"']
    subprocess.run(command, cwd=CRATE, check=True)
    return CRATE / "target" / "debug" / "serde-peer"


@contextmanager
def running():
    """Gives `ask(mode, text)`, which returns what serde_json writes back, or None if it refuses."""
    with subprocess.Popen([build()], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as peer:

        def ask(mode, text):
            peer.stdin.write(f"{mode} {text}".replace("\n", "\r").encode() + b"\n")
            peer.stdin.flush()
            verdict, _, written = peer.stdout.readline().decode()[:-1].partition(" ")
            assert verdict in ("ok", "err")
            return written if verdict == "ok" else None

        yield ask


def verdict_on(ask, golden):
    return ask(golden.parent.name, golden.read_text("utf-8-sig"))


def readable_goldens(folder):
    """Each golden that must read, with the file that holds what it is written as."""
    for path in sorted(folder.glob("frames/*/*.json")):
        yield path, path
    for path in sorted(folder.glob("earlier/*/*.json")):
        if not path.name.endswith(".today.json"):
            yield path, path.with_suffix(".today.json")


def rewrite_goldens(ask, folder):
    """Give each golden the referee's bytes. Returns those that it refuses, which are left alone."""
    refused = []
    for source, target in readable_goldens(folder):
        if (text := verdict_on(ask, source)) is None:
            refused.append(source)
        elif not target.exists() or target.read_bytes() != f"{text}\n".encode():
            target.write_bytes(f"{text}\n".encode())
            print(f"rewrote {target}")
    return refused


if __name__ == "__main__":
    with running() as ask:
        refused = rewrite_goldens(ask, GOLDEN)
    sys.exit("\n".join(f"the referee refuses {path}" for path in refused) or None)
