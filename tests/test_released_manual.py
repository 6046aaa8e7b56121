"""Programs that follow a released manual still run.

released_manual/VERSION/ has the Python snippets of each page of the last release, as
`nox -s release` copied them. A snippet may change only by an upgrade step in the changelog. They
are kept as text so that no formatter rewrites them.
"""

import re

import pytest

from support import ROOT

PAGES = sorted((ROOT / "tests" / "released_manual").glob("*/*.txt"))
assert PAGES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.stem}")
def test_a_released_pages_snippets_still_print_what_they_said(page, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    program = page.read_text("utf-8")
    exec(compile(program, f"<{page.name}>", "exec"), {"__name__": __name__})
    expected = re.findall(r"^ *# prints: (.*)$", program, re.MULTILINE)
    assert capsys.readouterr().out.splitlines() == expected
