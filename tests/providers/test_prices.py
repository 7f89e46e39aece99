import pytest

from evoskill.errors import InputError
from evoskill.providers.prices import priced
from evoskill.settings import Settings, load_settings

MILLION = 1_000_000


def test_a_dated_model_has_its_familys_price():
    assert priced(Settings(), "claude-haiku-4-5-20251001", fresh=MILLION, output=MILLION).cost == 6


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
