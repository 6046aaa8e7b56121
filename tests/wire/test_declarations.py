"""The walk refuses what it does not understand, so that no shape is a guess."""

import enum
from typing import Annotated, Any, Literal

import pydantic
import pytest

import sprawl_wire as sw
from sprawl_wire._codec import Defaulted, Model, Named, Omit, Private, Tagged, codec_of, text
from sprawl_wire.contract.description import describe


def declare(annotation, **default):
    namespace = {"__annotations__": {"field": annotation}, "__module__": __name__, **default}
    return type(Model)("Declared", (Model,), namespace, frozen=True)


@pytest.mark.parametrize(
    "annotation",
    [
        int,
        float,
        Any,
        list[str],
        dict[str, str],
        tuple[str, str, str],
        str | bool,
        Literal["a"],
        "str",
        Annotated[str, pydantic.Field(max_length=3)],
        enum.IntEnum("Numbers", ["ONE"]),
        pydantic.create_model("Foreign"),
        sw.Said,
        sw.Said | sw.Thought,
        sw.u32 | None,
        Omit[str],
    ],
)
def test_an_annotation_with_no_exact_shape_is_refused(annotation):
    with pytest.raises(TypeError, match=r"no shape|default"):
        declare(annotation)


@pytest.mark.parametrize("mark", [Private, Omit, Defaulted])
def test_a_mark_inside_a_type_is_refused_and_not_lost(mark):
    for annotation in (mark[str] | None, tuple[mark[str], ...], Private[mark[str] | None]):
        with pytest.raises(TypeError, match="whole type"):
            declare(annotation, field=None)


def test_each_member_of_a_union_has_a_tag_of_its_own():
    with pytest.raises(TypeError, match="no tag"):
        Named[sw.Said | sw.HeaderPair, Tagged("Untagged")]
    with pytest.raises(TypeError, match="tag twice"):
        Named[sw.Rounds | sw.OtherQuery | sw.Query, Tagged("Twice")]


def test_a_default_that_the_description_cannot_see_is_refused():
    with pytest.raises(TypeError, match="default"):
        declare(str, field=pydantic.Field("a", alias="other"))


def test_two_types_cannot_share_a_name():
    impostor = declare(Annotated[str, text("RunId")])
    with pytest.raises(TypeError, match="two different types"):
        describe(codec_of(impostor).shape, codec_of(sw.Rounds).shape)
