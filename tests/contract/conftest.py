import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sprawl_wire as sw
from sprawl_wire.contract import current, dumps, gate
from sprawl_wire.handshake import SPOKEN_VERSIONS
from support import GOLDEN

RUN_EACH = """
import contextlib, io, json, sys
from sprawl_wire.cli import main
for arguments in json.loads(sys.argv[1]):
    with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.redirect_stderr(output):
        status = main(arguments)
    print(json.dumps([status, output.getvalue()]))
"""


def write_changelog(golden, version):
    (golden.parent / "CHANGELOG.md").write_text(f"# Changelog\n\n## {version}\n\nWhat is new.\n")


def just_released(folder):
    """A copy of the goldens whose one release is the running library, even between releases."""
    shutil.copytree(GOLDEN, folder, ignore=shutil.ignore_patterns("released", "corrections.json"))
    (folder / "released").mkdir()
    (seed := folder / "released" / "0.0.0.json").write_text(dumps(current()))
    write_changelog(folder, sw.__version__)
    assert gate.update(folder, release=True) == []
    seed.unlink()
    return folder


class Checkout:
    """A copy of the real library and its goldens, to edit as a maintainer would."""

    def __init__(self, root):
        self.root, self.golden = root, just_released(root / "golden")
        self.source = root / "src" / "sprawl_wire"
        skipped = shutil.ignore_patterns("golden")
        shutil.copytree(Path(sw.__file__).parent, self.source, ignore=skipped)

    def edit(self, file, old, new):
        path = self.source / file
        text = path.read_text("utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1), "utf-8")
        shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)

    def alter_schemas(self, schema, keywords):
        """A fault in the reader, which the description can't see: other keywords to pydantic."""
        patch = (
            "from pydantic_core import core_schema\n"
            f"real = core_schema.{schema}\n"
            f"core_schema.{schema} = lambda **given: real(**({keywords}))\n"
        )
        self.edit("__init__.py", "\nfrom .", f"\n{patch}from .")

    def set_version(self, version):
        text = (self.source / "_version.py").read_text()
        self.edit("_version.py", text, f'__version__ = "{version}"\n')
        write_changelog(self.golden, version)

    def speak(self, wire_v, *others):
        """Set WIRE_V, and accept only that version and `others`."""
        text = (self.source / "handshake.py").read_text("utf-8")
        edited = re.sub(r"(?m)^WIRE_V = .*", f"WIRE_V = {wire_v}", text)
        edited = re.sub(r"(?m)^(SPOKEN_VERSIONS = ).*", rf"\g<1>{(*others, wire_v)}", edited)
        self.edit("handshake.py", text, edited)

    def increase_wire_v(self):
        self.speak(max(SPOKEN_VERSIONS) + 1)

    def run(self, *arguments):
        """The exit status and the output of a command of the edited library."""
        return self.run_each(arguments)[0]

    def run_each(self, *commands):
        """As `run`, with several commands in one process, since starting one takes the time."""
        done = subprocess.run(
            [sys.executable, "-c", RUN_EACH, json.dumps(commands)],
            cwd=self.root,
            env=os.environ | {"PYTHONPATH": str(self.root / "src")},
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr.decode()
        return [tuple(json.loads(line)) for line in done.stdout.splitlines()]


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


@pytest.fixture
def golden(tmp_path):
    return just_released(tmp_path / "golden")
