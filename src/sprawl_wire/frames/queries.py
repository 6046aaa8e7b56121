"""Every query and every answer, typed or untyped."""

from typing import TypeAlias

from .._codec import Model, Named, Omit, Tagged, tags_with_no_model
from . import names
from .costs import CostAnswer, CostOf, CostOfAnswer, CostView, RunCosts, RunCostsAnswer
from .endpoints import EndpointsAnswer, EndpointView
from .figures import ModelFigures, ModelFiguresAnswer
from .history import History, HistoryAnswer, HistoryRange, HistoryRangeAnswer, RunHistory
from .hosts import KnownHosts, KnownHostsAnswer
from .rounds import Rounds, RoundsAnswer
from .scalars import Raw


class Unavailable(Model, tag="unavailable", under="answer", frozen=True):
    """The answer to any query that could not be answered."""

    query: str
    """Its name, such as `ModelFigures`."""
    reason: Omit[str | None] = None


TypedQuery: TypeAlias = (
    ModelFigures
    | EndpointView
    | Rounds
    | History
    | RunHistory
    | HistoryRange
    | CostView
    | CostOf
    | RunCosts
    | KnownHosts
)
TypedAnswer: TypeAlias = (
    ModelFiguresAnswer
    | EndpointsAnswer
    | RoundsAnswer
    | HistoryAnswer
    | HistoryRangeAnswer
    | CostAnswer
    | CostOfAnswer
    | RunCostsAnswer
    | KnownHostsAnswer
    | Unavailable
)


class OtherQuery(
    Model,
    untyped=tags_with_no_model(names.QUERIES, TypedQuery),
    bare=names.BARE_QUERIES,
    frozen=True,
):
    """A query that this library carries without typing it."""

    tag: str
    body: Raw | None = None
    """None for a bare query. A body of JSON `null` is `RawJson.of(None)`."""


class OtherAnswer(
    Model, untyped=tags_with_no_model(names.ANSWERS, TypedAnswer), under="answer", frozen=True
):
    """An answer that this library carries without typing it."""

    tag: str
    body: Raw


Query: TypeAlias = Named[TypedQuery | OtherQuery, Tagged("Query")]
Answer: TypeAlias = Named[TypedAnswer | OtherAnswer, Tagged("Answer")]
