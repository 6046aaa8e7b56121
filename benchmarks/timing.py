"""Times rivals in turn, so that a noisy moment costs each of them alike."""

import gc
from statistics import median
from time import perf_counter

ROUNDS = 9
SECONDS_A_TURN = 0.03


def _seconds(call, times):
    # The collector stays on, as it is for users, and starts each turn with nothing owed.
    gc.collect()
    start = perf_counter()
    for _ in range(times):
        call()
    return (perf_counter() - start) / times


def race(calls, rounds=ROUNDS):
    """The median seconds of one call, for each name in `calls`."""
    times = {}
    for name, call in calls.items():
        call()
        times[name] = max(1, int(SECONDS_A_TURN / _seconds(call, 2)))
    turns = [{name: _seconds(calls[name], times[name]) for name in calls} for _ in range(rounds)]
    return {name: median(turn[name] for turn in turns) for name in calls}


def duration(seconds):
    for unit, scale in (("s", 1), ("ms", 1e-3)):
        if seconds >= scale:
            return f"{seconds / scale:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def ratio(value):
    return f"{value:.0f}" if value >= 10 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"


def print_table(title, heading, rows):
    print(f"\n### {title}\n")
    for row in (heading, ["---"] * len(heading), *rows):
        print(f"| {' | '.join(row)} |", flush=True)
