"""The manual's Python runs, its links lead somewhere, and it has every exported name."""

import importlib
import re

import pytest

from support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
SNIPPET = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if SNIPPET.search(page.read_text("utf-8"))],
    ids=lambda p: p.name,
)
def test_a_pages_snippets_run_in_order_and_print_what_they_say(page, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    program = "".join(SNIPPET.findall(page.read_text("utf-8")))
    exec(compile(program, f"<{page.name}>", "exec"), {"__name__": __name__})
    assert capsys.readouterr().out.splitlines() == re.findall(
        r"^ *# prints: (.*)$", program, re.MULTILINE
    )


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors_in(target)


@pytest.mark.parametrize("module", ["", ".rules", ".contract", ".testing"])
def test_every_exported_name_is_in_the_manual(module):
    manual = "".join(page.read_text("utf-8") for page in PAGES if page.parent.name == "docs")
    code = " ".join(re.findall(r"```.*?```|`[^`]+`|^#+ [^\n]+", manual, re.MULTILINE | re.DOTALL))
    names = importlib.import_module(f"sprawl_wire{module}").__all__
    assert set(names) - set(re.findall(r"\w+", code)) == set()
