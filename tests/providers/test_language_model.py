import json
from io import BytesIO

import anthropic
import pytest
from PIL import Image
from pydantic import BaseModel

from evoskill.errors import InputError
from evoskill.providers.failures import ModelError
from evoskill.providers.language_model import language_model
from evoskill.settings import Settings
from tests.support import claude_server, openai_server
from tests.support.claude_server import reply, text
from tests.support.model_server import Fault
from tests.support.models import models  # noqa: F401
from tests.support.openai_server import completion

pytestmark = pytest.mark.usefixtures("models")
both = pytest.mark.parametrize("provider", ["claude", "openai"])


class Colour(BaseModel):
    name: str
    shades: list[int] = []


@pytest.fixture
def server(request, provider):
    return getattr(request.getfixturevalue("models"), provider)


def saying(provider, content):
    return reply(text(content)) if provider == "claude" else completion(content)


def ask(provider, images=(), **settings):
    model = language_model(Settings(**settings), provider)
    return model.ask(Colour, system="Be brief.", text="Which colour?", images=images)


@pytest.mark.parametrize(
    ("provider", "tokens", "cost"), [("claude", 13_000, 0.009), ("openai", 1000, 0.003)]
)
def test_an_answer_is_typed_and_priced_and_large_images_are_shrunk(server, provider, tokens, cost):
    picture = BytesIO()
    Image.new("RGBA", (4000, 3000), "red").save(picture, "PNG")
    server.play(saying(provider, json.dumps({"name": "red", "shades": [1]})))
    answer = ask(provider, [picture.getvalue()])
    assert answer.value == Colour(name="red", shades=[1])
    assert (answer.usage.input_tokens, answer.usage.cost) == (tokens, pytest.approx(cost))
    [sent] = (claude_server if provider == "claude" else openai_server).images(server.requests[0])
    assert sent.width / sent.height == pytest.approx(4 / 3, abs=0.01)


@pytest.mark.parametrize(
    ("provider", "turn", "message"),
    [
        ("claude", reply(text('{"na'), stop="max_tokens"), "cut off"),
        ("claude", reply(stop="refusal", stop_details={"explanation": "No."}), 'refused.*"No."'),
        ("claude", reply(text("{}")), "not in the form asked for: name"),
        ("openai", completion('{"na', ending="length"), "cut off"),
        ("openai", completion(None, refusal="No."), 'refused.*"No."'),
        ("openai", completion("It is red."), "not in the form asked for"),
    ],
)
def test_an_unusable_reply_is_explained_and_still_counted(server, provider, turn, message):
    server.play(turn)
    with pytest.raises(ModelError, match=message) as caught:
        ask(provider)
    assert caught.value.usage.cost > 0


@both
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (Fault(429, headers={"retry-after": "40"}), "rate limit.*try again in 40 s"),
        (Fault(404, "no such model"), "check the model.*no such model"),
        (Fault(529), "unavailable"),
    ],
)
def test_http_errors_say_what_to_do(server, provider, fault, message):
    server.play(fault)
    with pytest.raises(ModelError, match=message):
        ask(provider, model_retries=0)


@both
def test_a_passing_rate_limit_is_retried(server, provider):
    server.play(Fault(429), saying(provider, '{"name": "red"}'))
    assert ask(provider).value.name == "red"


@pytest.mark.parametrize(
    ("provider", "variable"), [("claude", "ANTHROPIC_API_KEY"), ("openai", "OPENAI_API_KEY")]
)
def test_a_missing_or_wrong_key_is_named_and_never_echoed(monkeypatch, provider, variable):
    monkeypatch.setenv(variable, "a-mistyped-dummy")
    with pytest.raises(ModelError, match=f"check {variable}") as caught:
        ask(provider)
    assert "a-mistyped-dummy" not in str(caught.value)
    monkeypatch.delenv(variable)
    with pytest.raises(ModelError, match=f"needs a key: set {variable}"):
        ask(provider)


@both
def test_a_server_that_is_down_is_named(server, provider):
    server.stop()
    with pytest.raises(ModelError, match=f"could not be reached at {server.url}"):
        ask(provider, model_retries=0)


@both
def test_a_broken_image_is_refused_before_any_call(server, provider):
    with pytest.raises(InputError, match="not a readable image"):
        ask(provider, [b"nonsense"])
    assert server.requests == []


@pytest.mark.parametrize("provider", ["openai"])
def test_a_local_server_needs_no_key_and_may_fence_its_json(server, provider, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.setattr("tests.support.model_server.KEY", "none")
    server.play(completion('```json\n{"name": "red"}\n```'))
    free = {"mine": {"input": 0, "output": 0}}
    answer = ask(provider, openai_base_url=f"{server.url}/v1", openai_model="mine", prices=free)
    assert (answer.value.name, answer.usage.cost) == ("red", 0)


def test_an_old_sdk_says_so(monkeypatch):
    monkeypatch.delattr(anthropic, "transform_schema")
    with pytest.raises(ModelError, match="needs a newer anthropic package"):
        ask("claude")
