"""Reads a provider's list of models, a page at a time. The caller brings HTTP."""

from collections.abc import Iterable
from math import isfinite
from typing import Any
from urllib.parse import quote

import orjson

from ..._codec import codec_of
from ...errors import ErrorCode, WireError
from ...frames.payloads.endpoints import ProbedModel
from ..text import U64_MAX, ascii_lower, is_text, trim, whole_number
from .endpoint import Endpoint

_READ = "read a list of models"
_CHECK = "Check the base URL, or attach the endpoint with its models in named."
_MOST_PAGES = 16
_PAGE_SIZE = 1000
_ROWS = codec_of(tuple[ProbedModel, ...])

_states_no_facts = frozenset(["id", "object", "created", "owned_by"]).issuperset
_WINDOW_KEYS = (
    "context_length",
    "context_window",
    "max_context_length",
    "max_context_tokens",
    "max_input_tokens",
)
_CEILING_KEYS = ("max_completion_tokens", "max_output_tokens", "max_response_tokens", "max_tokens")


class ModelList:
    """An endpoint's list of models. Fetch `url` and `add` the answer, until `url` is None.

    Attributes:
        url: the page to GET next, with the endpoint's headers; None once the list is whole.
        rows: the models read so far, sorted by id. Of a repeated id, the first row stays.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self._first_url = endpoint.models_url
        self.url: str | None = self._first_url
        self.rows: tuple[ProbedModel, ...] = ()
        self._cursors: set[str] = set()

    def add(self, page: object) -> None:
        """Read the parsed JSON that `url` gave. A missing or odd fact in a row is unknown.

        Raises:
            WireError: `E_PROVIDER` if this is no list of models, a row has no id, or the pages
                loop or go past 16. The list is then as it was. `E_INVALID_ARGS` if it is whole.
        """
        if self.url is None:
            recovery = "Add pages only while there is a url."
            raise WireError(ErrorCode.E_INVALID_ARGS, _READ, "", "the list is whole", recovery)
        listed = page.get("data") if isinstance(page, dict) else page
        if not isinstance(listed, list):
            cause = "the answer is not a list of models"
            raise WireError(ErrorCode.E_PROVIDER, _READ, "", cause, _CHECK)
        cursor = self._cursor_in(page)
        facts = list(map(_facts, listed))
        if None in facts:
            path = f"{'/data' if isinstance(page, dict) else ''}/{facts.index(None)}"
            raise WireError(ErrorCode.E_PROVIDER, _READ, path, "this row has no id", _CHECK)
        self.rows = one_row_for_each_id(self.rows + _ROWS.read_parsed(facts))
        if cursor is None:
            self.url = None
        else:
            self._cursors.add(cursor)
            joiner = "&" if "?" in self._first_url else "?"
            query = f"limit={_PAGE_SIZE}&after_id={quote(cursor, safe='')}"
            self.url = f"{self._first_url}{joiner}{query}"

    def _cursor_in(self, page: object) -> str | None:
        """The id after which the next page starts, if there is a next page."""
        if not isinstance(page, dict) or page.get("has_more") is not True:
            return None
        if not is_text(cursor := page.get("last_id")):
            return None
        if cursor in self._cursors:
            path, cause = "/last_id", "the provider gives the same page again"
        elif len(self._cursors) + 1 == _MOST_PAGES:
            path, cause = "/has_more", f"the list has over {_MOST_PAGES} pages"
        else:
            return cursor
        raise WireError(ErrorCode.E_PROVIDER, _READ, path, cause, _CHECK)


def one_row_for_each_id(rows: Iterable[ProbedModel]) -> tuple[ProbedModel, ...]:
    """Sorted by id. Of a repeated id, the first row stays."""
    by_id = {row.id: row for row in reversed(list(rows))}
    return tuple(map(by_id.__getitem__, sorted(by_id)))


def _facts(row: Any) -> dict[str, Any] | None:
    """The JSON of a `ProbedModel`, from whichever keys this provider uses. None with no id."""
    if not isinstance(row, dict):
        return None
    if not (is_text(model := row.get("id")) or is_text(model := row.get("name"))):
        return None
    if _states_no_facts(row):  # OpenAI's form of a row, which most servers copy.
        return {"id": model}
    architecture, pricing = _inner(row, "architecture"), _inner(row, "pricing")
    places = row, _inner(row, "top_provider"), _inner(row, "limits"), architecture
    window = _first_count(places, _WINDOW_KEYS)
    if window is None:  # vLLM's key, and then llama.cpp's.
        window = _first_count([row], ["max_model_len"])
    if window is None:
        window = _first_count([_inner(row, "meta")], ["n_ctx"])
    image_input = _inner(_inner(row, "capabilities"), "image_input")  # Anthropic's.
    canonical = row.get("hugging_face_id")
    return {
        "id": model,
        "context_tokens": window or None,
        "max_output_tokens": _first_count(places, _CEILING_KEYS) or None,
        "input_modalities": (
            _modalities(row.get("input_modalities"))
            or _modalities(_inner(row, "modalities").get("input"))
            or _modalities(architecture.get("input_modalities"))
            or (["image", "text"] if image_input.get("supported") is True else [])
        ),
        "input_price": _price(row, pricing, "input_price") or _price(row, pricing, "prompt"),
        "output_price": _price(row, pricing, "output_price") or _price(row, pricing, "completion"),
        "canonical": (trim(canonical) or None) if is_text(canonical) else None,
    }


def _inner(row: dict[str, Any], key: str) -> dict[str, Any]:
    inner = row.get(key)
    return inner if isinstance(inner, dict) else {}


def _first_count(places: Iterable[dict[str, Any]], keys: Iterable[str]) -> int | None:
    """The first u64, or text that is one. A 0 is found like any other, and ends the search."""
    for place in filter(None, places):
        for key in keys:
            value = place.get(key)
            if type(value) is str:
                value = whole_number(trim(value))
            if type(value) is int and 0 <= value <= U64_MAX:
                return value
    return None


def _modalities(listed: object) -> list[str]:
    if not isinstance(listed, list):
        return []
    return sorted({ascii_lower(trim(item)) for item in listed if is_text(item)})


def _price(row: dict[str, Any], pricing: dict[str, Any], key: str) -> str | None:
    """As text, since a ledger holds no floats. Providers differ on the unit, so none is assumed."""
    value = row[key] if key in row else pricing.get(key)
    if value is None:
        return None
    if is_text(value):
        return trim(value) or None
    if type(value) is float and isfinite(value):
        return orjson.dumps(value).decode()
    return str(value) if type(value) is int and abs(value) <= U64_MAX else None
