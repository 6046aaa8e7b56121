import pytest

from sprawl_wire import rules
from support import refused

CHAT = {"prompt_tokens": 90, "completion_tokens": 2}
NATIVE = {"input_tokens": 90, "output_tokens": 2}
CACHE = {"cache_read_input_tokens": 30, "cache_creation_input_tokens": 4}


@pytest.mark.parametrize(
    ("face", "usage", "counts"),
    [
        ("anthropic", NATIVE | CACHE | {"total_tokens": 126}, (124, 2, 30, 4)),
        ("anthropic", {"input_tokens": 2**64 - 1}, (2**64 - 1, 0, None, None)),
        ("anthropic", {"input_tokens": 41.2, "output_tokens": 7.0}, (42, 7, None, None)),
        ("anthropic", NATIVE | {"iterations": []}, (90, 2, None, None)),
        ("anthropic", NATIVE | {"iterations": [NATIVE, NATIVE]}, (180, 4, None, None)),
        ("anthropic", NATIVE | {"iterations": [NATIVE | CACHE, NATIVE]}, (214, 4, 30, 4)),
        ("open_ai", CHAT | {"iterations": [CHAT, CHAT]}, (90, 2, None, None)),
        ("open_ai", {"completion_tokens": 2, "prompt_tokens_details": None}, (0, 2, None, None)),
        ("open_ai", CHAT | CACHE | {"prompt_tokens_details": {"cached_tokens": 0}}, (90, 2, 30, 4)),
        *[
            ("open_ai", CHAT | {key: 90}, (90, 2, 90, None))
            for key in ("prompt_cache_hit_tokens", "num_cached_tokens", "cached_tokens")
        ],
        *[
            ("open_ai", CHAT | {"prompt_tokens_details": {key: 4}}, (90, 2, None, 4))
            for key in ("cache_write_tokens", "cache_creation_input_tokens")
        ],
        ("open_ai", CHAT | {"prompt_tokens_details": {"cached_tokens": 91}}, (181, 2, 91, None)),
        ("open_ai", CHAT | {"total_tokens": 100}, (90, 10, None, None)),
        ("open_ai", CHAT | {"total_tokens": 100, "prompt_audio_seconds": 0}, (98, 2, None, None)),
        ("open_ai", CHAT | {"total_tokens": 0, "reasoning_tokens": 50}, (90, 2, None, None)),
        (
            "open_ai_responses",
            NATIVE | {"input_tokens_details": {"cached_tokens": 3, "cache_write_tokens": 4}},
            (90, 2, 3, 4),
        ),
    ],
)
def test_every_billed_token_is_counted_once(face, usage, counts):
    read = rules.read_usage(face, usage)
    cache = read.cache_read_tokens, read.cache_write_tokens
    assert (read.input_tokens, read.output_tokens, *cache) == counts
    assert read.dialect == face


@pytest.mark.parametrize("odd", ["canary", "7", -0.5, float("nan"), True, -1, 2**64, [7]])
def test_what_is_no_count_is_refused(odd):
    with refused("/prompt_tokens_details/cached_tokens"):
        rules.read_usage("open_ai", CHAT | {"prompt_tokens_details": {"cached_tokens": odd}})


@pytest.mark.parametrize("usage", [None, "canary", [], 7])
def test_a_usage_that_is_no_object_is_refused(usage):
    with refused("", "an object"):
        rules.read_usage("open_ai", usage)


@pytest.mark.parametrize("usage", [{}, {"usage": CHAT}, NATIVE, {"prompt_tokens": None}])
def test_an_object_with_no_counts_is_never_zero(usage):
    with refused("", "neither prompt_tokens nor completion_tokens"):
        rules.read_usage("open_ai", usage)


def test_nor_is_a_pass_with_none():
    with refused("/iterations/1", "neither"):
        rules.read_usage("anthropic", NATIVE | {"iterations": [NATIVE, 7]})


def test_a_sum_that_overflows_is_refused():
    with refused("", "add up"):
        rules.read_usage("anthropic", {"input_tokens": 2**64 - 1, "cache_read_input_tokens": 1})
