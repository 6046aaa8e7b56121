"""The manual's Python runs, and its links lead somewhere."""

import re

import pytest

from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SNIPPET = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if SNIPPET.search(page.read_text("utf-8"))],
    ids=lambda p: p.name,
)
def test_a_pages_snippets_run_in_order_and_print_what_they_say(page, capsys):
    program = "".join(SNIPPET.findall(page.read_text("utf-8")))
    exec(compile(program, f"<{page.name}>", "exec"), {"__name__": __name__})
    assert capsys.readouterr().out.splitlines() == re.findall(
        r"^ *# prints: (.*)$", program, re.MULTILINE
    )


def test_every_link_to_a_file_leads_to_one():
    targets = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    ]
    assert targets
    assert [target for target in targets if not target.exists()] == []
