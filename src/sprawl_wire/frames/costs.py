"""What a city says that it has spent. Money is in micro-dollars."""

from .._codec import Model
from .scalars import NodeId, RunId, u64


class CostView(Model, tag="cost_view", frozen=True):
    """Ask for the city's whole bill."""


class UnpricedCalls(Model, frozen=True):
    """The calls that had no price, and so are in no total."""

    calls: u64
    tokens: u64


class Renewals(Model, frozen=True):
    """Renewals of a provider's prompt cache, counted by outcome."""

    billed: u64
    """What the renewals cost, in micro-dollars."""
    read: u64
    late: u64
    unreported: u64
    refused: u64


class CostAnswer(Model, tag="cost", under="answer", frozen=True):
    """The answer to `CostView`. Tables are sorted by name; all but `by_run` sum to `total`."""

    total: u64
    """In micro-dollars."""
    by_run: tuple[tuple[str, u64], ...] = ()
    """It has only the active runs and 32 others, so it may sum to less than `total`."""
    by_actor: tuple[tuple[str, u64], ...] = ()
    by_segment: tuple[tuple[str, u64], ...] = ()
    by_tool: tuple[tuple[str, u64], ...] = ()
    by_skill: tuple[tuple[str, u64], ...] = ()
    unpriced: UnpricedCalls
    renewals: Renewals


class CostOf(Model, tag="cost_of", frozen=True):
    """Ask what a node of the roadmap has cost."""

    node: NodeId


class CostOfAnswer(Model, tag="cost_of", under="answer", frozen=True):
    """The answer to `CostOf`."""

    node: NodeId
    spent: u64
    """In micro-dollars."""
    runs: tuple[tuple[RunId, u64], ...] = ()
    """The whole bill of each run that ever claimed the node."""


class RunCosts(Model, tag="run_costs", frozen=True):
    """Ask what some runs have cost. A city answers the first 64."""

    runs: tuple[RunId, ...] = ()


class RunCostsAnswer(Model, tag="run_costs", under="answer", frozen=True):
    """The answer to `RunCosts`."""

    asked: tuple[RunId, ...] = ()
    runs: tuple[tuple[RunId, u64], ...] = ()
    """Each run's bill in micro-dollars; 0 for a run that the city does not know."""
