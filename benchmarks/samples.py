"""Frames like those of real traffic, from a seeded generator."""

import random
from itertools import cycle, islice

import sprawl_wire as sw

RUN = "01990000-aaaa-7bbb-8ccc-0123456789ab"
IDEM = "idem1-" + "0" * 32
FAMILIES = ("claude-sonnet-4", "gpt-4o", "deepseek-v4-pro", "acme/relay", "qwen-coder", "llama")
WORDS = (
    "the",
    "model",
    "reads",
    "a",
    "file",
    "and",
    "writes",
    "its",
    "plan",
    "城",
    "then",
    "stops",
)


def prose(rng, words):
    return " ".join(rng.choices(WORDS, k=words))


def model_id(rng, number):
    return f"{rng.choice(FAMILIES)}-{number}"


def attach():
    return sw.AttachEndpoint(
        name="house",
        base_url="https://api.example.test/v1",
        dialect=sw.DialectKind.OPEN_AI,
        secret="secret:house/key",
        admit=("gpt-4o-1", "llama-2", "acme/relay-3"),
        tuning=sw.EndpointTuning(
            label="House",
            timeout_ms=30_000,
            request_max_retries=2,
            headers=(
                sw.HeaderPair(name="x-team", value="blue"),
                sw.HeaderPair(name="x-tenant", value="secret:house/tenant"),
            ),
            overrides=(
                sw.BodyOverride(pointer="/temperature", value="0.2"),
                sw.BodyOverride(pointer="/reasoning/effort", value="high"),
            ),
            max_in_flight=8,
        ),
        idem=IDEM,
    )


def figures_query(rng, rows):
    asked = [
        sw.FiguresAsked(
            id=model_id(rng, number),
            context_tokens=rng.choice([None, 32_768, 200_000]),
            max_output_tokens=rng.choice([None, 8_192]),
            tag=rng.choice([None, None, *sw.ModelTag]),
        )
        for number in range(rows)
    ]
    return sw.ModelFigures(
        endpoint="house", base_url="relay.example.test", face=sw.DialectKind.ANTHROPIC, models=asked
    )


def figures_answer(rng, rows):
    def line(number):
        window = sw.WindowLine(tokens=200_000, from_=rng.choice(list(sw.FigureFrom)))
        sent = sw.Sent(tokens=8_192, from_=rng.choice(list(sw.FigureFrom)))
        return sw.FiguresLine(
            id=model_id(rng, number),
            window=rng.choice([window, window, None]),
            ceiling=rng.choice([sent, sent, sw.ProviderDefault()]),
        )

    return sw.ModelFiguresAnswer(models=map(line, range(rows)))


def endpoints_answer(rng, endpoints, models):
    support = sw.ParameterAnswer(support="supported", source="preset")

    def facts(number):
        return sw.ModelFactsSummary(
            id=model_id(rng, number),
            context_tokens=200_000,
            input_modalities=("text", "image"),
            input_price="3.00",
            thinking=sw.ThinkingOffer(
                levels=("low", "medium", "high"),
                on="allowed",
                words=[sw.EffortWord(effort="max", word="ultra")] * rng.randrange(2),
                from_="preset",
            ),
            generation=sw.GenerationAnswer(
                settings=sw.GenerationSettings(),
                temperature=support,
                top_p=support,
                top_k=support,
                output_pointer="/max_tokens",
            ),
            canonical=model_id(rng, number),
            listing="listed",
        )

    return sw.EndpointsAnswer(
        endpoints=[
            sw.EndpointSummary(
                name=f"house-{number}",
                base_url="https://api.example.test/v1",
                dialect="open_ai",
                models=map(facts, range(models)),
                local=False,
                has_credential=True,
                tuning=attach().tuning,
            )
            for number in range(endpoints)
        ],
        chosen=[sw.ChosenSummary(tag="main", endpoint="house-0", model="llama-2")],
    )


def event(rng, seq=7):
    data = {
        "name": "read",
        "args": {"path": "src/main.rs", "lines": [1, rng.randrange(400)]},
        "result": {"content": prose(rng, 12)},
        "took_us": rng.randrange(10**6),
    }
    return sw.EventRecord(
        v=2,
        run=RUN,
        seq=seq,
        prev="ab" * 32,
        t=1_790_000_000_000 + seq,
        who="worker@lab.1",
        addr="lab/floor/room",
        kind="tool_result",
        data=sw.Payload.of(data),
    )


def other_answer(rng, rows):
    runs = [
        {"id": f"run-{n}", "tags": ["a", "b"], "cost": {"in": n, "out": 9}, "task": prose(rng, 6)}
        for n in range(rows)
    ]
    return sw.OtherAnswer(tag="sessions", body=sw.RawJson.of({"runs": runs}))


def answered(outcome):
    return sw.Answered(ask_id=1, as_of=42, outcome=outcome)


WITH_UNTYPED_JSON = ("event", "history, 500 events", "`OtherAnswer`, 20 KB")


def frames(seed):
    """(name, side, frame) for each row of the tables."""
    rng = random.Random(seed)
    yield "attach", "client", attach()
    for rows in (10, 400, 4_000):
        query = figures_query(rng, rows)
        yield f"`ModelFigures`, {rows:,} rows", "client", sw.Ask(ask_id=1, query=query)
    for rows in (10, 400, 4_000):
        yield f"its answer, {rows:,} rows", "server", answered(figures_answer(rng, rows))
    yield "`EndpointsAnswer`, 5 x 60", "server", answered(endpoints_answer(rng, 5, 60))
    yield "delta", "server", sw.Delta(run=RUN, increment=sw.Said(text=prose(rng, 4)))
    yield "event", "server", event(rng)
    page = sw.HistoryAnswer(records=[event(rng, seq) for seq in range(500)])
    yield "history, 500 events", "server", answered(page)
    yield "`OtherAnswer`, 20 KB", "server", answered(other_answer(rng, 210))


def write_lines(path, lines, count):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(islice(cycle(f"{line}\n" for line in lines), count))
