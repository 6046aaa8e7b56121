import json
from datetime import date
from importlib.resources import files

import pytest

import sprawl_wire as sw
from rules_support import attached, book_of
from sprawl_wire import rules
from support import refused

TEXT = files("sprawl_wire.rules.providers").joinpath("presets.json").read_text("utf-8")


def hosts_of(answer):
    return [(row.host, [(f.dialect, f.base_url) for f in row.faces]) for row in answer.hosts]


def test_known_hosts_follow_the_table_with_each_dialects_base_url():
    hosts = hosts_of(rules.answer_known_hosts())
    assert [host for host, _ in hosts] == [row["host"] for row in json.loads(TEXT)["hosts"]]
    assert dict(hosts)["api.deepseek.com"] == [
        ("open_ai", "https://api.deepseek.com"),
        ("open_ai_responses", "https://api.deepseek.com"),
        ("anthropic", "https://api.deepseek.com/anthropic/v1"),
    ]


def test_a_table_in_the_format_of_0_1_0_loads():
    model = {"window": 9, "ceiling": None, "input": "text"}
    tables = {
        "policy_ceiling": 5,
        "catalogue": [{"id": "m"} | model],
        "hosts": [
            {
                "host": "LocalHost",
                "faces": [{"face": "open_ai", "path": "/x/"}],
                "models": [{"id_prefix": "m"} | model],
            },
            {"host": "bare.test"},
        ],
    }
    saved = json.dumps(tables, indent=1).replace("\n", "\r\n").encode("utf-8-sig")
    for presets in (rules.Presets.of(tables), rules.Presets.from_json(saved)):
        assert hosts_of(rules.answer_known_hosts(presets=presets)) == [
            ("localhost", [("open_ai", "http://localhost/x")]),
            ("bare.test", []),
        ]


def test_the_built_in_file_loads_as_a_mapping_too():
    presets = rules.Presets.of(json.loads(TEXT))
    assert rules.answer_known_hosts(presets=presets) == rules.answer_known_hosts()


LOADERS = [rules.Presets.of, lambda tables: rules.Presets.from_json(json.dumps(tables))]


@pytest.mark.parametrize("load", LOADERS)
def test_any_object_may_have_a_note(load):
    face = {"face": "open_ai", "path": "/x", "note": 1, "support": {"note": {"seen": "today"}}}
    host = {"host": "h.test", "faces": [face], "models": [{"id_prefix": "", "note": None}]}
    presets = load({"note": [], "catalogue": [{"id": "m", "note": 1}], "hosts": [host]})
    assert rules.normalise_url("h.test", "open_ai", presets=presets).url == "https://h.test/x"


def test_a_note_may_hold_what_json_cannot():
    assert rules.Presets.of({"note": date(2026, 1, 1), "policy_ceiling": 5}).policy_ceiling == 5


def test_tables_that_hold_themselves_are_refused():
    tables = {}
    tables["hosts"] = [tables]
    with refused("/hosts/0", "unknown key"):
        rules.Presets.of(tables)


@pytest.mark.parametrize("load", LOADERS)
@pytest.mark.parametrize(
    ("tables", "path", "saying"),
    [
        ({"catalog": []}, "", "did you mean catalogue?"),
        ({"canary": 1}, "", "has only policy_ceiling, catalogue, hosts"),
        ({"catalogue": [{"id": "m", "celing": 9}]}, "/catalogue/0", "did you mean ceiling?"),
        ({"catalogue": [{"id": "m", "context_window": 9}]}, "/catalogue/0", "did you mean window?"),
        ({"hosts": [{"host": "h", "model": []}]}, "/hosts/0", "did you mean models?"),
        ({"hosts": [{"host": "h", "faces": "canary"}]}, "/hosts/0/faces", "expected"),
        ([], "", "expected"),
    ],
)
def test_any_other_unknown_key_or_a_wrong_value_is_refused(load, tables, path, saying):
    with refused(path, saying):
        load(tables)


@pytest.mark.parametrize(
    ("host", "face", "pointer", "top_k"),
    [
        ("api.openai.com", "open_ai", "/max_completion_tokens", ("unsupported", "preset")),
        ("api.openai.com", "open_ai_responses", "/max_output_tokens", ("unsupported", "preset")),
        ("api.openai.com", "anthropic", "/max_tokens", ("unknown", None)),
        ("eu.api.openai.com", "open_ai", "/max_tokens", ("unknown", None)),
        ("api.anthropic.com", "anthropic", "/max_tokens", ("supported", "preset")),
        ("api.anthropic.com", "open_ai", "/max_tokens", ("unknown", None)),
        *[
            (host, "open_ai", "/max_completion_tokens", ("unknown", None))
            for host in ("api.x.ai:443", "api.kimi.com", "api.moonshot.cn", "api.moonshot.ai")
        ],
    ],
)
def test_the_view_shows_what_a_host_expects(host, face, pointer, top_k):
    book = book_of(attached(base_url=f"https://{host}/v1", dialect=face))
    generation = book.view().endpoints[0].models[0].generation
    assert generation.output_pointer == pointer
    assert (generation.top_k.support, generation.top_k.source) == top_k


def test_the_view_shows_a_models_own_row_and_its_canonical_id():
    row = {"model": "Org/M", "settings": {"top_p": "0.90"}, "output_tokens": 3}
    tuning = {"generation": [row | {"support": {"top_k": "unknown"}}]}
    stored = attached(base_url="https://api.openai.com/v1", models=["Org/M", "n"], tuning=tuning)
    own, other = book_of(stored).view().endpoints[0].models
    assert (own.canonical, own.generation.output_tokens) == ("m", 3)
    assert own.generation.settings == sw.GenerationSettings(top_p="0.90")
    assert own.generation.top_k == sw.ParameterAnswer(support="unknown", source="person")
    assert other.generation.settings == sw.GenerationSettings()
