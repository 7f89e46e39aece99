# ruff: noqa: F811
import os

import anthropic
import openai
import pytest
from pydantic import BaseModel

from evoskill.cli.options import settings_for
from evoskill.providers.claude import toolset_for
from evoskill.providers.failures import ModelError
from evoskill.providers.language_model import language_model
from evoskill.settings import Settings
from tests.support.claude_server import reply, text
from tests.support.model_server import KEY
from tests.support.models import models  # noqa: F401
from tests.support.openai_server import completion

RED = '{"name": "red"}'


class Colour(BaseModel):
    name: str


def ask(settings, provider="claude"):
    model = language_model(Settings(**settings.model_dump()), provider)
    return model.ask(Colour, system="Be brief.", text="Which colour?").value.name


def vertex():
    url = os.environ["ANTHROPIC_BASE_URL"]
    return anthropic.AnthropicVertex(
        region="global", project_id="p", access_token=KEY, base_url=url
    )


@pytest.mark.parametrize(
    ("client", "model"),
    [
        ("bedrock", "eu.anthropic.claude-haiku-4-5-20251001-v1:0"),
        ("tests.providers.test_clients:vertex", "claude-haiku-4-5@20251001"),
    ],
)
def test_the_environment_names_a_clouds_client(models, monkeypatch, client, model):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    for name, value in {
        "EVOSKILL_CLAUDE_CLIENT": client, "EVOSKILL_CLAUDE_MODEL": model,
        "EVOSKILL_CLAUDE_BASE_URL": models.claude.url,
        "AWS_BEARER_TOKEN_BEDROCK": KEY, "AWS_REGION": "eu-west-1",
    }.items():  # fmt: skip
        monkeypatch.setenv(name, value)
    models.claude.play(reply(text(RED)))
    assert ask(settings_for(None)) == "red"
    [request] = models.claude.requests
    assert request["model"] == model and request["anthropic_version"]


def test_a_client_itself_is_a_setting(models, monkeypatch):
    settings = Settings(claude_client=vertex(), openai_client=openai.OpenAI())
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.delenv("OPENAI_API_KEY")
    models.claude.play(reply(text(RED)))
    models.openai.play(completion(RED))
    assert ask(settings) == ask(settings, "openai") == "red"


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("bedrok", "No module named 'bedrok'"),
        ("os:sep", "client of the SDK, not str"),
        ("anthropic:AsyncAnthropic", "synchronous client"),
    ],
)
def test_what_is_no_client_is_named(models, given, said):
    with pytest.raises(ModelError, match=f"claude_client .*{said}"):
        ask(Settings(claude_client=given))


@pytest.mark.parametrize(
    ("model", "tool"),
    [
        ("claude-haiku-4-5", "computer_20250124"),
        ("claude-sonnet-4-5@20250929", "computer_20250124"),
        ("claude-sonnet-4-20250514", "computer_20250124"),
        ("claude-3-7-sonnet-latest", "computer_20250124"),
        ("us.anthropic.claude-opus-4-5-20251101-v1:0", "computer_20251124"),
        ("claude-sonnet-4-6", "computer_20251124"),
        ("claude-opus-4-7", "computer_20251124"),
        ("claude-opus-4-8", "computer"),
        ("claude-haiku-5-5", "computer"),
        ("a-gateways-own-name", "computer"),
    ],
)
def test_each_model_gets_its_computer_tool(model, tool):
    assert toolset_for(model, "computer") == tool
