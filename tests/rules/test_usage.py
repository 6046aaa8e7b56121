import pytest

from sprawl_wire import rules
from support import refused


@pytest.mark.parametrize(
    ("face", "usage", "counts"),
    [
        (
            "anthropic",
            {
                "input_tokens": 1,
                "output_tokens": 2,
                "cache_read_input_tokens": 30,
                "cache_creation_input_tokens": 400,
            },
            (431, 2, 30, 400),
        ),
        (
            "open_ai",
            {
                "prompt_tokens": 9,
                "completion_tokens": 2,
                "prompt_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 4},
            },
            (9, 2, 0, None),
        ),
        (
            "open_ai_responses",
            {
                "input_tokens": 9,
                "output_tokens": 2,
                "input_tokens_details": {"cached_tokens": 3, "cache_write_tokens": 4},
            },
            (9, 2, 3, 4),
        ),
        ("open_ai", {"prompt_tokens": None, "prompt_tokens_details": None}, (0, 0, None, None)),
        ("anthropic", {"input_tokens": 2**64 - 1}, (2**64 - 1, 0, None, None)),
    ],
)
def test_each_dialects_counts(face, usage, counts):
    read = rules.read_usage(face, usage)
    cache = read.cache_read_tokens, read.cache_write_tokens
    assert (read.input_tokens, read.output_tokens, *cache) == counts
    assert read.dialect == face


@pytest.mark.parametrize("odd", ["canary", "7", 7.0, True, -1, 2**64, [7]])
def test_a_count_that_is_no_u64_is_refused(odd):
    with refused("/prompt_tokens_details/cached_tokens"):
        rules.read_usage("open_ai", {"prompt_tokens_details": {"cached_tokens": odd}})


@pytest.mark.parametrize("usage", [None, "canary", [], 7])
def test_a_usage_that_is_no_object_is_refused(usage):
    with refused("", "an object"):
        rules.read_usage("open_ai", usage)


def test_a_sum_that_overflows_is_refused():
    with refused("/input_tokens"):
        rules.read_usage("anthropic", {"input_tokens": 2**64 - 1, "cache_read_input_tokens": 1})
