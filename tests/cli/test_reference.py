"""The examples in docs/commands.md are what the commands print."""

import re

from support import ROOT, cli


def test_each_example_prints_what_the_page_shows(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs" / "commands.md").read_text("utf-8")
    examples = re.findall(r"^\$ sprawl-wire (.*?)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert examples
    for arguments, shown in examples:
        assert cli(capsys, *arguments.split()) == (0, shown, "")
