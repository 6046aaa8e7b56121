"""The model that a ledger has chosen for each role."""

from typing import TypeAlias

from ...frames.payloads import EndpointLost, ModelSelected
from ...frames.scalars import ModelTag
from ...frames.stored import TypedPayload

Choices: TypeAlias = dict[ModelTag, ModelSelected]


def choices_after(choices: Choices, change: TypedPayload) -> Choices:
    """A selection replaces its role's choice, and a lost endpoint takes its choices with it."""
    match change:
        case ModelSelected(tag=tag):
            return choices | {tag: change}
        case EndpointLost(name=name):
            return {tag: choice for tag, choice in choices.items() if choice.endpoint != name}
    return choices
