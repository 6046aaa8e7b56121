"""Decoding and encoding, against other libraries."""

from functools import partial

import orjson

import sprawl_wire as sw
from sprawl_wire.framing import CLIENT, SERVER

from . import peers, samples
from .timing import duration, print_table, race, ratio


def _rivals(decode, shape):
    conventional = peers.Pydantic()
    read, write = conventional.codec(shape)
    return {
        "ours": (decode, sw.encode),
        "pydantic": (read, write),
        "pydantic + orjson": (conventional.fed_by_orjson(shape), write),
        "cattrs": peers.Cattrs().codec(shape),
        "msgspec": peers.Msgspec().codec(shape),
        "bare orjson": (orjson.loads, lambda value: orjson.dumps(value).decode()),
    }


def run(seed):
    sides = {
        "client": _rivals(sw.decode_client, CLIENT.shape),
        "server": _rivals(sw.decode_server, SERVER.shape),
    }
    results = {"Decode": {}, "Encode": {}}
    for name, side, frame in samples.frames(seed):
        text = sw.encode(frame)
        decoding, encoding = {}, {}
        for rival, (read, write) in sides[side].items():
            if write(read(text)) != text:
                raise SystemExit(f"{rival} does not write the same bytes for {name}")
            decoding[rival] = partial(read, text)
        results["Decode"][name] = race(decoding)
        for rival, (read, write) in sides[side].items():
            if rival != "pydantic + orjson":
                encoding[rival] = partial(write, read(text))
        results["Encode"][name] = race(encoding)
    for title, by_frame in results.items():
        ours, *others = next(iter(by_frame.values()))
        rows = [
            [name, duration(took[ours]), *(ratio(took[other] / took[ours]) for other in others)]
            for name, took in by_frame.items()
        ]
        print_table(f"{title}: peer's time / ours", ["Frame", "Ours", *others], rows)
