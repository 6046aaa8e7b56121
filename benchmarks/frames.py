"""Decoding and encoding, against other libraries."""

from functools import partial

import orjson

import sprawl_wire as sw
from sprawl_wire.framing import CLIENT, SERVER

from . import peers, samples
from .timing import duration, print_table, race, ratio


def _rivals(decode, shape):
    return {
        "ours": (decode, sw.encode),
        "pydantic": peers.Pydantic().codec(shape),
        "cattrs": peers.Cattrs().codec(shape),
        "msgspec": peers.Msgspec().codec(shape),
        "bare orjson": (orjson.loads, lambda value: orjson.dumps(value).decode()),
    }


def run(seed):
    sides = {
        "client": _rivals(sw.decode_client, CLIENT.shape),
        "server": _rivals(sw.decode_server, SERVER.shape),
    }
    results = {"Decode": {}, "Encode": {}, "Decode, then encode": {}}
    for name, side, frame in samples.frames(seed):
        text = sw.encode(frame)
        decoding, encoding, relaying = {}, {}, {}
        for rival, (read, write) in sides[side].items():
            if write(read(text)) != text:
                raise SystemExit(f"{rival} does not write the same bytes for {name}")
            decoding[rival] = partial(read, text)
            encoding[rival] = partial(write, read(text))
            relaying[rival] = lambda read=read, write=write, text=text: write(read(text))
        results["Decode"][name] = race(decoding)
        results["Encode"][name] = race(encoding)
        # We write untyped JSON as text once, on first use, which neither table above shows.
        if name in samples.WITH_UNTYPED_JSON:
            results["Decode, then encode"][name] = race(relaying)
    for title, by_frame in results.items():
        ours, *others = next(iter(by_frame.values()))
        rows = [
            [name, duration(took[ours]), *(ratio(took[other] / took[ours]) for other in others)]
            for name, took in by_frame.items()
        ]
        print_table(f"{title}: peer's time / ours", ["Frame", "Ours", *others], rows)
