"""Reading a ledger, against scripts that one would write by hand, and against DuckDB."""

import json
import random
import tempfile
import uuid
from collections import Counter, deque
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from itertools import count, islice
from pathlib import Path
from time import perf_counter

import duckdb
import orjson
from blake3 import blake3

from sprawl_wire import cli, rules

from .timing import duration, print_table, race, ratio

LINES = 1_000_000
PRICES = {f"m{n}": (n + 0.5, 3 * n + 0.25) for n in range(10)}
"""Dollars a million tokens of input, and of output."""

# A reply names no model, so it takes that of its run's latest call. An ASOF join is far slower.
SQL = """
WITH calls AS (
    SELECT kind, data.billed_usd_micros AS billed, data.usage,
        last(data.model IGNORE NULLS) OVER (PARTITION BY run ORDER BY seq) AS model
    FROM read_ndjson(?, columns = {run: 'TEXT', seq: 'UBIGINT', kind: 'TEXT', data: 'STRUCT(
        model TEXT, billed_usd_micros UBIGINT,
        usage STRUCT(input_tokens UBIGINT, output_tokens UBIGINT))'})
    WHERE kind IN ('model_called', 'model_returned')
), prices AS (SELECT unnest(?) AS model, unnest(?) AS price)
SELECT model, sum(coalesce(billed, usage.input_tokens * price[1] + usage.output_tokens * price[2]))
FROM calls JOIN prices USING (model) WHERE kind = 'model_returned' GROUP BY model
"""


def _events(rng, runs, endpoints, text_size):
    """A city at work, for ever. Lines average 390 bytes, and a quarter of them are about calls."""

    def digest():
        return rng.randbytes(32).hex()

    def text(size):
        return rng.randbytes(rng.randint(size // 4, 3 * size // 4) * text_size).hex()

    for n in range(endpoints):
        attached = {"base_url": f"https://e{n}.test/v1", "dialect": "open_ai", "models": [f"m{n}"]}
        yield str(uuid.UUID(int=0)), "endpoint_attached", attached | {"name": f"e{n}"}
    run_ids = [str(uuid.UUID(int=rng.getrandbits(128))) for _ in range(runs)]
    for turn in count():
        run, model = rng.choice(run_ids), f"m{rng.randrange(endpoints)}"
        parts = [{"hash": digest(), "len": rng.randrange(999), "slot": "run"} for _ in range(4)]
        yield run, "prompt_assembled", {"breakpoints": ["city", "tail"], "segments": parts}
        shape = {key: {"bytes": rng.randrange(999), "hash": digest()} for key in ("run", "tools")}
        yield run, "prompt_shape_compared", shape | {"changed": {"basis": "first_request"}}
        yield run, "model_called", {"model": model, "segments": [part["hash"] for part in parts]}
        usage = {"input_tokens": rng.randrange(9999), "output_tokens": rng.randrange(999), "v": 1}
        message = {"content": [{"kind": "text", "text": text(20)}], "role": "assistant"}
        bill = {"billed_usd_micros": rng.randrange(99999)} if turn % 2 else {}
        yield run, "model_returned", {"calls": 2, "message": message, "usage": usage} | bill
        for _ in range(2):
            yield run, "tool_called", {"args": {"path": text(10)}, "name": "read"}
            yield run, "tool_result", {"name": "read", "result": {"content": text(50)}}


def write_ledger(path, seed, lines, runs=100, endpoints=10, text_size=1):
    prev = "0" * 64
    events = islice(_events(random.Random(seed), runs, endpoints, text_size), lines)
    with path.open("wb") as file:
        for seq, (run, kind, data) in enumerate(events):
            record = {"v": 2, "run": run, "seq": seq, "prev": prev, "t": 1_800_000_000_000 + seq}
            data = orjson.Fragment(orjson.dumps(data, option=orjson.OPT_SORT_KEYS))
            line = orjson.dumps(record | {"who": "worker", "kind": kind, "data": data})
            prev = blake3(line).hexdigest()
            file.write(line + b"\n")


def _check_by_hand(loads, file):
    prev = "0" * 64
    for seq, line in enumerate(file):
        record = loads(line)
        if record["seq"] != seq or record["prev"] != prev:
            raise ValueError(seq)
        prev = blake3(line.rstrip(b"\n")).hexdigest()


def _spend_by_hand(file):
    """Checks the chain, and adds up each model's micro-dollars in floats."""
    prev, model_of, micros = "0" * 64, {}, Counter()
    for seq, line in enumerate(file):
        record = json.loads(line)
        if record["seq"] != seq or record["prev"] != prev:
            raise ValueError(seq)
        prev = blake3(line.rstrip(b"\n")).hexdigest()
        if record["kind"] == "model_called":
            model_of[record["run"]] = record["data"]["model"]
        elif record["kind"] == "model_returned":
            model, data = model_of[record["run"]], record["data"]
            if (billed := data.get("billed_usd_micros")) is None:
                usage, price = data["usage"], PRICES[model]
                billed = usage["input_tokens"] * price[0] + usage["output_tokens"] * price[1]
            micros[model] += billed
    return {model: round(total) for model, total in micros.items()}


def _spend_by_duckdb(file):
    rows = duckdb.execute(SQL, [file.name, list(PRICES), list(PRICES.values())]).fetchall()
    return {model: round(total) for model, total in rows}


def _command(*arguments):
    with redirect_stdout(StringIO()) as output:
        if cli.main(arguments):
            raise ValueError(arguments)
    return output.getvalue()


def _spend(*options):
    def spend(file):
        prices = Path(file.name).with_name("prices.toml")
        tables = (f"{name} = {{input = {i}, output = {o}}}" for name, (i, o) in PRICES.items())
        prices.write_text("\n".join(tables), "utf-8")
        rows = _command("spend", file.name, f"--prices={prices}", "--format=json", *options)
        return {row["model"]: row["usd_micros"] for row in json.loads(rows)}

    return spend


CHAIN_READERS = {
    "a `json.loads` loop": partial(_check_by_hand, json.loads),
    "an `orjson.loads` loop": partial(_check_by_hand, orjson.loads),
    "`Book.replay`": rules.Book.replay,
    "`read_ledger`": lambda file: deque(rules.read_ledger(file), 0),
    "`sprawl-wire validate`": lambda file: _command("validate", file.name),
}
REPORTS = {
    "a `json.loads` script": _spend_by_hand,
    "`sprawl-wire spend --prices`": _spend(),
    "that, with `--since` and `--tz`": _spend("--since=2027-01", "--tz=Europe/Berlin"),
    "DuckDB, which checks no chain": _spend_by_duckdb,
}
METER = {"`Meter.feed`": lambda file: deque(rules.Meter().feed(file), 0)}
READERS = CHAIN_READERS | METER | REPORTS


def _race(path, names, rounds=3):
    """The least seconds that each reader takes, when they take turns. Reports must agree."""
    best, results = dict.fromkeys(names, float("inf")), {}
    for _ in range(rounds):
        for name in names:
            with path.open("rb") as file:
                start = perf_counter()  # Not processor time, since DuckDB uses every core.
                results[name] = READERS[name](file)
                best[name] = min(best[name], perf_counter() - start)
    reports = [results[name] for name in names if name in REPORTS]
    if any(report != reports[0] for report in reports):
        raise ValueError(reports)
    return best


def _follow(records):
    book = rules.Book()
    for record in records:
        book.apply(record)


def _write(records):
    book = rules.Book()
    for record in records:
        book.apply(rules.next_event(book.head, record.kind, record.data, record.t, run=record.run))


def run(seed, lines=LINES):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ledger.jsonl")
        write_ledger(path, seed, lines)
        ledger = f"{lines:,} lines of {path.stat().st_size // lines} bytes"
        for job, names in ("Checking", [*CHAIN_READERS]), ("Adding up", [*REPORTS, *METER]):
            took = _race(path, names)
            rows = [[name, duration(s), ratio(took[names[0]] / s)] for name, s in took.items()]
            print_table(f"{job} {ledger}", ["Reader", "Time", "Speed against the first"], rows)

        ours = ["`Book.replay`", "`Meter.feed`"]
        shapes = {
            "as above": {},
            "ten times the runs": {"runs": 1000},
            "ten times the endpoints": {"endpoints": 100},
            "ten times the line size": {"text_size": 200},
        }
        rows = []
        for name, shape in shapes.items():
            write_ledger(path, seed, lines // 10, **shape)
            size = path.stat().st_size // (lines // 10)
            rows.append([name, str(size), *map(duration, _race(path, ours).values())])
        write_ledger(path, seed, lines // 10)
        records = list(islice(rules.read_ledger(path.read_bytes()), 10_000))
        with path.open("rb") as file:
            respelled = [f"{json.dumps(json.loads(line))}\n" for line in file]
        path.write_text("".join(respelled), "utf-8")
        size, took = path.stat().st_size // (lines // 10), _race(path, ours)
        rows.append(["rewritten by `json.dumps`", str(size), *map(duration, took.values())])
        print_table(f"Growth, on {lines // 10:,} lines", ["Ledger", "Bytes a line", *ours], rows)

    took = race(
        {
            "`book.apply`": partial(_follow, records),
            "`next_event`, then `book.apply`": partial(_write, records),
        }
    )
    rows = [[name, duration(seconds / len(records))] for name, seconds in took.items()]
    print_table("One record at a time", ["Call", "Time"], rows)
