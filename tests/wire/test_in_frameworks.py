"""Our types in FastAPI routes and pydantic-settings."""

import asyncio
from typing import Annotated

import httpx
import pytest
from fastapi import Body, FastAPI, Query
from hypothesis import given, settings
from pydantic import TypeAdapter, ValidationError
from pydantic_settings import BaseSettings

import sprawl_wire as sw
from sprawl_wire.testing import values
from support import KEY, UNIONS, attach


def post(app, body, url="/"):
    async def send():
        transport = httpx.ASGITransport(app)  # In this process, with no socket.
        async with httpx.AsyncClient(transport=transport, base_url="http://app.test") as client:
            return await client.post(url, json=body)

    return asyncio.run(send())


def echo(kind, **route):
    app = FastAPI()

    @app.post("/", response_model=kind, **route)
    async def reply(value: kind = Body()):  # noqa: B008
        app.state.received = value
        return value

    return app


@pytest.mark.parametrize("union", UNIONS)
def test_a_body_is_read_as_the_frame_that_was_sent(union):
    app = echo(union)

    @settings(max_examples=12)
    @given(values(union, floats=False))
    def comes_back(value):
        tagged = TypeAdapter(union).dump_python(value)
        assert post(app, tagged).json() == tagged
        assert app.state.received == value

    comes_back()


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        (sw.SecretRef, KEY),
        (sw.Window, 0),
        (sw.EndpointTuning, {"accounts": [{"id": "a", "secret": KEY}]}),
        (sw.Command, {"attach_endpoint": attach().model_dump() | {"secret": KEY}}),
    ],
)
def test_a_bad_body_is_a_422_that_does_not_repeat_it(kind, body):
    response = post(echo(kind), body)
    assert response.status_code == 422
    assert KEY not in response.text


@pytest.mark.parametrize(
    ("union", "body"),
    [
        (sw.Query, {}),
        (sw.Command, attach().model_dump(exclude_unset=True)),
        (sw.ClientFrame, {"cancel": {}}),
    ],
)
def test_a_body_without_its_tags_is_not_guessed_at(union, body):
    assert post(echo(union), body).status_code == 422


def test_a_union_is_a_body_with_no_hint():
    app = FastAPI()

    @app.post("/")
    async def reply(command: sw.Command):
        return type(command).__name__

    assert post(app, {"attach_endpoint": attach().model_dump()}).json() == "AttachEndpoint"


@pytest.mark.parametrize("kind", [sw.AttachEndpoint, sw.Command, sw.ClientFrame])
def test_a_response_leaves_out_what_the_route_excludes(kind):
    body = TypeAdapter(kind).dump_python(attach(secret="secret:canary/a"))
    text = post(echo(kind, response_model_exclude={"secret"}), body).text
    assert "house" in text
    assert "canary" not in text


def test_a_number_in_a_query_is_checked_once_it_may_be_text():
    app = FastAPI()

    @app.post("/")
    async def reply(window: Annotated[sw.Window, Query(strict=False)]):
        return window

    assert post(app, None, "/?window=5").json() == 5
    assert post(app, None, "/?window=0").status_code == 422


def test_openapi_names_each_type():
    # pydantic 2.12 splits any deeply nested model into X-Input and X-Output, its own too.
    named = {name.split("-")[0] for name in echo(sw.Command).openapi()["components"]["schemas"]}
    assert {"AttachEndpoint", "EndpointTuning", "Proxying"} <= named
    assert {name for name in named if not hasattr(sw, name)} == {
        "HTTPValidationError",
        "ValidationError",
    }


class Settings(BaseSettings, env_prefix="WIRE_TEST_", env_nested_delimiter="__"):
    tuning: sw.EndpointTuning = sw.EndpointTuning()
    secret: sw.SecretRef | None = None


def test_settings_get_defaults_and_refuse_a_typo_or_a_key(monkeypatch):
    monkeypatch.setenv("WIRE_TEST_TUNING", '{"timeout_ms": 30000}')
    monkeypatch.setenv("WIRE_TEST_TUNING__LABEL", "House")
    assert Settings().tuning == sw.EndpointTuning(timeout_ms=30_000, label="House")
    monkeypatch.setenv("WIRE_TEST_TUNING__LABLE", "House")
    monkeypatch.setenv("WIRE_TEST_SECRET", KEY)
    with pytest.raises(ValidationError, match="unknown key; did you mean label") as caught:
        Settings()
    assert caught.value.error_count() == 2
    assert KEY not in str(caught.value)


def test_strict_settings_read_a_number_from_its_own_variable(monkeypatch):
    class Strict(Settings, strict=True):
        pass

    monkeypatch.setenv("WIRE_TEST_TUNING__TIMEOUT_MS", "30000")
    assert Strict().tuning == sw.EndpointTuning(timeout_ms=30_000)
