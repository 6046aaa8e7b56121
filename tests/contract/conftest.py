import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sprawl_wire as sw
from sprawl_wire.contract import gate
from support import GOLDEN

RUN_EACH = """
import contextlib, io, json, sys
from sprawl_wire.cli import main
for arguments in json.loads(sys.argv[1]):
    with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.redirect_stderr(output):
        status = main(arguments)
    print(json.dumps([status, output.getvalue()]))
"""


def just_released(folder):
    """A copy of the goldens whose one release is the running library, even between releases."""
    shutil.copytree(GOLDEN, folder, ignore=shutil.ignore_patterns("released", "corrections.json"))
    assert gate.update(folder, release=True) == []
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

    def increase_wire_v(self):
        self.edit("handshake.py", f"WIRE_V = {sw.WIRE_V}", f"WIRE_V = {sw.WIRE_V + 1}")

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
