"""What the connection adds to decoding."""

import random
import tracemalloc
from collections import deque

import sprawl_wire as sw

from .timing import duration, print_table, race, ratio

RUN = "01990000-aaaa-7bbb-8ccc-0123456789ab"
MESSAGES = 1_000
BEHIND = 100_000
PAGE = 500


def _idem(rng):
    return f"idem1-{rng.randbytes(16).hex()}"


def _event(rng, seq, data):
    prev = rng.randbytes(32).hex()
    return sw.EventRecord(
        v=2, run=RUN, seq=seq, prev=prev, t=seq, who="lab/clerk", kind="tool_called", data=data
    )


def _data(rng, rows):
    return {
        "name": "read",
        "rows": [{"n": n, "text": rng.randbytes(12).hex()} for n in range(rows)],
    }


def _streams(rng):
    seqs = range(1, MESSAGES + 1)
    said = (sw.Said(text=rng.randbytes(rng.randint(1, 12)).hex()) for _ in seqs)
    yield "delta", [sw.Delta(run=RUN, increment=increment) for increment in said]
    for size, rows in (("small", 1), ("4 KB", 100)):
        yield f"{size} event", [_event(rng, seq, _data(rng, rows)) for seq in seqs]
        yield (
            f"{size} event of another client's command",
            [_event(rng, seq, _data(rng, rows) | {"idem": _idem(rng)}) for seq in seqs],
        )


def _welcomed(last_seq, commands=()):
    client = sw.ClientProtocol("token", next_seq=1)
    for command in commands:
        client.command(command)
    client.connected()
    client.receive(sw.encode(sw.welcome(sw.hello("token"), resume_from=last_seq)))
    return client


def _drain(call, texts):
    deque(map(call, texts), maxlen=0)


def _receiving(texts, commands):
    client = _welcomed(0, commands)

    def receive_all():
        client._events.next_seq = 1  # Or every round but the first would be dropped as repeats.
        _drain(client.receive, texts)

    return receive_all


def _live_row(name, frames, commands):
    texts = [sw.encode(frame) for frame in frames]
    decode, *receive = race(
        {
            "decode": lambda: _drain(sw.decode_server, texts),
            "none pending": _receiving(texts, ()),
            "all pending": _receiving(texts, commands),
        }
    ).values()
    return [name, duration(decode / len(texts)), *(ratio(took / decode) for took in receive)]


def _pages(rng):
    for ask_id, first in enumerate(range(1, BEHIND, PAGE), 1):
        records = [_event(rng, seq, _data(rng, 1)) for seq in range(first, first + PAGE)]
        page = sw.HistoryRangeAnswer(from_=first, to=BEHIND, records=records)
        yield sw.encode(sw.Answered(ask_id=ask_id, as_of=BEHIND + 1, outcome=page))


def _catch_up(pages):
    client = _welcomed(BEHIND)
    for page in pages:
        client.outgoing()
        client.receive(page)
    if client.next_seq != BEHIND + 1:
        raise SystemExit("the client did not catch up")


def _catching_up_row(pages):
    calls = {"decode": lambda: _drain(sw.decode_server, pages), "ours": lambda: _catch_up(pages)}
    took = race(calls, rounds=5)
    tracemalloc.start()
    _catch_up(pages)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    times = ratio(took["ours"] / took["decode"])
    return [f"{BEHIND:,}", duration(took["decode"]), times, f"{peak / 2**20:.1f} MiB"]


def run(seed):
    rng = random.Random(seed)
    commands = [
        sw.SelectModel(endpoint="house", model="m", tag="main", idem=_idem(rng))
        for _ in range(1_000)
    ]
    print_table(
        "ClientProtocol.receive: its time / decode_server's",
        ["Frame", "decode_server", "No command pending", "1,000 pending"],
        [_live_row(name, frames, commands) for name, frames in _streams(rng)],
    )
    print_table(
        "Catching up: its time / that of decoding the pages",
        ["Events", "Decoding", "Catching up", "Peak memory"],
        [_catching_up_row(list(_pages(rng)))],
    )
