import socket

import pytest

from evoskill.errors import InputError
from evoskill.providers.prices import priced
from evoskill.settings import Settings, load_settings

MILLION = 1_000_000


def test_a_dated_model_has_its_familys_price():
    assert priced(Settings(), "claude-haiku-4-5-20251001", fresh=MILLION, output=MILLION).cost == 6


@pytest.mark.parametrize(
    ("model", "dollars"),
    [
        ("claude-haiku-5-5", 0.1),
        ("claude-haiku-4-5@20251001", 1),
        ("global.anthropic.claude-sonnet-5-6", 2),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", 1.1),
        ("arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-5-6", 4.4),
        ("gpt-6.2-sol", 2),
    ],
)
def test_each_platforms_ids_are_priced_without_the_network(monkeypatch, caplog, model, dollars):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it used the network"))
    assert priced(Settings(), model, fresh=1000, output=0).cost == pytest.approx(dollars / 1000)
    assert not caplog.text


@pytest.mark.parametrize(
    "model", ["claude-haiku-4-5@20251001", "eu.anthropic.claude-haiku-4-5-20251001-v1:0"]
)
def test_a_setting_for_a_model_holds_on_every_platform(model):
    settings = Settings(prices={"claude-haiku-4-5": {"input": 7, "output": 0}})
    assert priced(settings, model, fresh=MILLION, output=0).cost == 7


def test_a_setting_replaces_the_list_price(monkeypatch):
    monkeypatch.setenv("EVOSKILL_PRICES", '{"gpt-6-sol": {"input": 4, "output": 8}}')
    usage = priced(Settings(), "gpt-6-sol", fresh=0, output=0, read=MILLION, written=MILLION)
    assert (usage.input_tokens, usage.cost) == (2 * MILLION, pytest.approx(0.4 + 5))


def test_an_unknown_model_cannot_escape_the_cost_cap(caplog):
    assert priced(Settings(), "unheard-of", fresh=MILLION, output=0).cost == 10
    assert "No price is known for unheard-of" in caplog.text


@pytest.mark.parametrize(
    "bad", [{"prices": {"m": {"input": -1, "output": 1}}}, {"openai_base_url": "localhost:1"}]
)
def test_bad_settings_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        load_settings(**bad)
