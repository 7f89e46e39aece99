# ruff: noqa: F811
import sys

from evoskill.providers.probe import probe_all
from evoskill.settings import Settings
from tests.support.claude_server import reply, text
from tests.support.model_server import Fault
from tests.support.models import models  # noqa: F401
from tests.support.openai_server import completion, message, response


def test_each_provider_gets_one_call_with_its_real_tool(models):
    models.claude.play(reply(text("ready")))
    models.openai.play(response(message("ready")))
    probes = probe_all(Settings())
    assert [(p.provider, p.configured, p.ok) for p in probes] == [
        ("claude", True, True),
        ("openai", True, True),
    ]
    assert [r["tools"] for r in models.claude.requests] == [[{"type": "computer_toolset_20260801"}]]
    assert [r["tools"] for r in models.openai.requests] == [[{"type": "computer"}]]
    assert "$0.0090" in probes[0].detail


def test_a_provider_without_a_key_is_not_called(models, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.delenv("OPENAI_API_KEY")
    assert [(p.configured, p.ok) for p in probe_all(Settings())] == [(False, False)] * 2
    assert models.claude.requests == models.openai.requests == []


def test_faults_are_reported_not_raised(models, monkeypatch):
    models.claude.play(Fault(429))
    monkeypatch.setitem(sys.modules, "openai", None)
    claude, openai = probe_all(Settings())
    assert (claude.configured, claude.ok, openai.configured, openai.ok) == (True, False) * 2
    assert "rate limit" in claude.detail
    assert '"openai" extra' in openai.detail


def test_an_older_model_and_a_chat_only_server(models):
    models.claude.play(reply(stop="max_tokens"))
    models.openai.has_responses = False
    models.openai.play(completion('{"ready": true}'))
    settings = Settings(claude_model="claude-sonnet-4-6", openai_base_url=f"{models.openai.url}/v1")
    claude, openai = probe_all(settings)
    assert claude.ok
    assert "computer_20251124" in claude.detail
    assert "can judge, but not act" in openai.detail
