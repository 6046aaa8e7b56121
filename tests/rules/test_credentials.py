import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sprawl_wire.rules import reads_as_credential
from sprawl_wire.rules.providers.credentials import entropy
from support import KEY, RANDOM_TEXT

HEX = "0123456789abcdef" * 2


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (f"x{KEY[:24]}", True),
        (KEY[:23], False),
        (RANDOM_TEXT[:20], True),
        (RANDOM_TEXT[:19], False),
        (RANDOM_TEXT.lower(), False),
        ("aB3" * 20, False),
        ("aB3c" * 4 + "defghijk" * 2, True),  # Exactly 3.5 bits a byte.
        (HEX, False),
        (f"My.Token\" :\t'{HEX}", True),
        (f"token={HEX[1:]}", False),
        (f"token={HEX}g", False),
        (f"token=={HEX}", False),
        (f"token\v={HEX}", False),
        (f"token commit={HEX}", False),
        (f"token={'01' * 16}", False),
    ],
)
def test_what_reads_as_a_credential(text, verdict):
    assert reads_as_credential(text) is verdict


def test_entropy_uses_ten_fraction_bits():
    # lg(3) is 1623, so three distinct bytes give 3 * 1623 * 1000 // 1024 // 3.
    assert entropy("abc") == 1584
    assert entropy(HEX) == 4000


@given(st.text("abcdefgh012", min_size=1))
def test_entropy_is_within_two_millibits_of_shannons(run):
    shares = [count / len(run) for count in Counter(run).values()]
    assert abs(entropy(run) + 1000 * sum(share * math.log2(share) for share in shares)) <= 2


@given(st.text(), st.text())
def test_a_known_shape_is_found_anywhere(before, after):
    assert reads_as_credential(before + KEY + after)
