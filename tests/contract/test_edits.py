"""Each kind of edit, made to the real declarations: its finding, its class and the exit status."""

import json

import pytest

from contract.source_edits import typing_a_query, untyped_query

TUNING, FIGURES, QUERIES = "frames/tuning.py", "frames/figures.py", "frames/queries.py"
NAMES, EVENTS, SCALARS = "frames/names.py", "frames/events.py", "frames/scalars.py"
LAGGED = "    from_: u64\n    to: u64\n"
LABEL = "    label: str | None = None\n"
COSTS, SPENDING = "frames/costs.py", "frames/payloads/calls.py"
WITH_BODY = untyped_query(bare=False)
ROUNDS, WORKTREE = "frames/rounds.py", "    worktree: str | None = None\n"
POLICY = "    POLICY = auto()\n"

# Findings are: id, place, class, the old reader, the new reader, and "bytes" if only they change.
EDITS = {
    "docstring": ([(TUNING, "The name to show.", "What to call it.")], []),
    "order of enum members": ([(TUNING, "ONE = auto()\n    TWO", "TWO = auto()\n    ONE")], []),
    "constructor default": ([(EVENTS, "    who: str\n", '    who: str = "city"\n')], []),
    "optional field": (
        [(TUNING, LABEL, f"{LABEL}    novelty: str | None = None\n")],
        ["field-added EndpointTuning.novelty shape loses defaults"],
    ),
    "required field": (
        [(EVENTS, LAGGED, f"{LAGGED}    count: u32\n")],
        ["field-added Lagged.count shape loses refuses"],
    ),
    "field of a closed struct": (
        [(EVENTS, "    who: str\n", "    who: str\n    why: Omit[str | None] = None\n")],
        ["field-added EventRecord.why shape may_refuse defaults"],
    ),
    "field removed": (
        [(EVENTS, LAGGED, "    from_: u64\n")],
        ["field-removed Lagged.to shape refuses loses"],
    ),
    "field renamed": (
        [(ROUNDS, WORKTREE, WORKTREE.replace("worktree", "folder"))],
        ["field-renamed RoundsAnswer.worktree shape loses loses"],
    ),
    "field order": (
        [(EVENTS, LAGGED, "    to: u64\n    from_: u64\n")],
        ["fields-reordered Lagged shape reads reads bytes"],
    ),
    "width": (
        [(ROUNDS, "number: u32", "number: u64")],
        ["range-changed Turn.number shape may_refuse reads"],
    ),
    "a shared type's bound": (
        [(SCALARS, '"Window", bits=64, least=1', '"Window", bits=64')],
        ["range-changed Window shape may_refuse reads"],
    ),
    "pattern": (
        [(SCALARS, '"[a-z0-9]+"', '"[a-z0-9-]+"')],
        ["pattern-changed AccountId shape may_refuse may_refuse"],
    ),
    "null to absent": (
        [(TUNING, "label: str | None", "label: Omit[str | None]")],
        ["omission-changed EndpointTuning.label shape reads reads bytes"],
    ),
    "required to omitted": (
        [(TUNING, "tuple[HeaderPair, ...]", "Omit[tuple[HeaderPair, ...]]")],
        ["omission-changed EndpointTuning.headers shape may_refuse reads"],
    ),
    "made optional": (
        [(EVENTS, "to: u64", "to: u64 | None = None")],
        ["nullability-changed Lagged.to shape may_refuse reads"],
    ),
    "default": (
        [(FIGURES, "InputKinds.TEXT", "InputKinds.TEXT_IMAGE")],
        ["default-changed FiguresLine.input shape reads reads"],
    ),
    "omitted default": (
        [(EVENTS, "Omit[bool] = False", "Omit[bool] = True")],
        ["default-changed EventRecord.ig shape loses loses"],
    ),
    "derived default": (
        [("frames/endpoints.py", '"openai_compat"', '"responses"')],
        [
            "default-changed EndpointSummary.connection_kind shape reads reads",
            "default-changed EndpointAttached.connection_kind package reads reads",
        ],
    ),
    "type": (
        [(EVENTS, "to: u64", "to: str")],
        ["type-changed Lagged.to shape may_refuse may_refuse"],
    ),
    "opened": (
        [(EVENTS, "closed=True, ", "")],
        ["unknown-keys-changed EventRecord shape reads reads"],
    ),
    "enum member added": (
        [(FIGURES, POLICY, f"{POLICY}    GUESS = auto()\n")],
        ["word-added FigureFrom.guess shape may_refuse reads"],
    ),
    "enum member removed": (
        [("frames/model_facts.py", "    XHIGH = auto()\n", "")],
        ["word-removed Effort.xhigh shape reads may_refuse"],
    ),
    "tag renamed": (
        [(FIGURES, 'tag="sent"', 'tag="carried"')],
        ["arm-renamed CeilingLine.sent shape may_refuse may_refuse"],
    ),
    "answer with no query": (
        [(NAMES, " unavailable", " unavailable weather")],
        ["arm-added Answer.weather shape may_refuse reads"],
    ),
    "query made bare": (
        [(NAMES, 'BARE_QUERIES = _table("""', f'BARE_QUERIES = _table("""{WITH_BODY}')],
        [f"arm-form-changed Query.{WITH_BODY} shape refuses refuses"],
    ),
    "typed to untyped": (
        [(QUERIES, "    | Rounds\n", "")],
        ["arm-untyped Query.rounds shape may_refuse reads"],
    ),
    "typed field made raw": (
        [(ROUNDS, "used: Used |", "used: Raw |")],
        ["typed-made-raw Turn.used shape may_refuse reads"],
    ),
    "untyped to typed": (
        [typing_a_query(WITH_BODY, "of: str")],
        [f"arm-typed Query.{WITH_BODY} refinement reads may_refuse"],
    ),
    "a pair's item": (
        [(COSTS, "by_tool: tuple[tuple[str, u64]", "by_tool: tuple[tuple[RunId, u64]")],
        ["pattern-changed CostAnswer.by_tool shape reads may_refuse"],
    ),
    "pair made a list": (
        [(COSTS, "by_tool: tuple[tuple[str, u64]", "by_tool: tuple[tuple[str, ...]")],
        ["type-changed CostAnswer.by_tool shape may_refuse may_refuse"],
    ),
    "raw field typed": (
        [(ROUNDS, "notes: tuple[Raw", "notes: tuple[Used")],
        ["raw-typed Turn.notes refinement reads may_refuse"],
    ),
    "type renamed": (
        [(SCALARS, '"GitOid"', '"CommitId"')],
        ["type-renamed CommitId refinement reads reads"],
    ),
    "event kind added": (
        [(NAMES, "    PREFIX_HELD = auto()\n", "    PREFIX_HELD = auto()\n    RAINED = auto()\n")],
        ["name-added EventKind.rained names may_refuse reads"],
    ),
    "command renamed": (
        [(NAMES, " cancel ", " abort ")],
        ["name-renamed Command.cancel names may_refuse may_refuse"],
    ),
    "query removed": (
        [(NAMES, " inbox_view", "")],
        ["name-removed Query.inbox_view names reads may_refuse"],
    ),
    "query removed with its answer": (
        [(NAMES, " inbox_view", ""), (NAMES, " inbox ", " ")],
        [
            "name-removed Query.inbox_view names reads may_refuse",
            "arm-removed Answer.inbox names reads may_refuse",
        ],
    ),
    "query removed with another's answer": (
        [(NAMES, " inbox_view", ""), (NAMES, " discards ", " ")],
        [
            "name-removed Query.inbox_view names reads may_refuse",
            "arm-removed Answer.discards shape reads may_refuse",
        ],
    ),
    "commands reordered": (
        [(NAMES, "steer cancel", "cancel steer")],
        ["names-reordered Command names reads reads"],
    ),
    "stored field renamed": (
        [(SPENDING, "    vectors: u64", "    outputs: u64")],
        ["field-renamed EmbeddingCalled.vectors package refuses refuses"],
    ),
    "stored key that differs from Python's": (
        [("frames/payloads/tuning.py", "    extra_headers:", "    more_headers:")],
        ["field-renamed StoredTuning.extra_headers package loses loses"],
    ),
    "stored enum member removed": (
        [(SPENDING, "    ABANDONED = auto()\n", "")],
        ["word-removed HoldEnd.abandoned package reads may_refuse"],
    ),
    "payload given another kind": (
        [(SPENDING, "EventKind.EMBEDDING_CALLED", "EventKind.RERANK_CALLED")],
        [
            "payload-typed rerank_called package reads may_refuse",
            "payload-untyped embedding_called package may_refuse reads",
        ],
    ),
    "record format": (
        [(EVENTS, "RECORD_FORMAT = ", "RECORD_FORMAT = 1 + ")],
        ["record-format-changed RECORD_FORMAT package may_refuse reads"],
    ),
    "size limit": (
        [("_codec/codec.py", "MAX_FRAME_BYTES = ", "MAX_FRAME_BYTES = 2 * ")],
        ["limit-changed MAX_FRAME_BYTES package may_refuse reads"],
    ),
    "depth limit": (
        [("_codec/raw.py", "MAX_DEPTH = ", "MAX_DEPTH = -1 + ")],
        ["limit-changed MAX_DEPTH package reads may_refuse"],
    ),
    "another wire version accepted": (
        [("handshake.py", "SPOKEN_VERSIONS = ", "SPOKEN_VERSIONS = (1,) + ")],
        ["wire-versions-changed SPOKEN_VERSIONS package may_refuse reads"],
    ),
    "a query and a field at once": (
        [(NAMES, "layers catalog\n", "layers catalog weather\n"), (EVENTS, "to: u64", "to: u32")],
        [
            "name-added Query.weather names may_refuse reads",
            "range-changed Lagged.to shape reads may_refuse",
        ],
    ),
}


def in_brief(finding):
    keys = ("id", "place", "class", "old_reader", "new_reader")
    return " ".join(finding[key] for key in keys) + " bytes" * finding["bytes_only"]


@pytest.mark.parametrize(("edits", "expected"), EDITS.values(), ids=EDITS)
def test_an_edit_is_found_once_and_classed(checkout, edits, expected):
    for edit in edits:
        checkout.edit(*edit)
    diff = "diff", "--exit-code", "--format=json", "golden/contract.json"
    (status, printed), checked = checkout.run_each(diff, ["check"])
    assert [in_brief(finding) for finding in json.loads(printed)] == expected
    assert status == bool(expected)

    status, printed = checked
    assert status == bool(expected)
    assert ("A shape has changed" in printed) == any(" shape " in finding for finding in expected)
    assert ("_version.py" in printed) == bool(expected)
    assert ("Mark a break" in printed) == any(" refinement " in finding for finding in expected)
