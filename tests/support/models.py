"""The `models` fixture, and pages that the scripted models can see by colour."""

import os
from types import SimpleNamespace

import pytest

from tests.support.claude_server import ClaudeServer
from tests.support.model_server import KEY
from tests.support.openai_server import OpenAIServer


@pytest.fixture
def models(monkeypatch):
    """Both providers on loopback, with dummy keys: no test can reach a real one."""
    claude, openai = ClaudeServer(), OpenAIServer()
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_")):
            monkeypatch.delenv(name)
    for name, value in {
        "ANTHROPIC_BASE_URL": claude.url,
        "ANTHROPIC_API_KEY": KEY,
        "OPENAI_BASE_URL": f"{openai.url}/v1",
        "OPENAI_API_KEY": KEY,
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    # Without a key, the SDK would fall back on the developer's saved profile.
    monkeypatch.setattr("anthropic._client.default_credentials", lambda **_: None, raising=False)
    yield SimpleNamespace(claude=claude, openai=openai)
    claude.stop()
    openai.stop()
    violations = claude.violations + openai.violations
    assert not violations, violations


RED, BLUE, YELLOW, GREEN = (255, 0, 0), (0, 0, 255), (255, 255, 0), (0, 255, 0)


def patch(colour, left, top):
    return (
        f'style="position: absolute; left: {left}; top: {top}; width: 150px; height: 44px; '
        f'margin: 0; border: 0; outline: 0; background: rgb{colour}"'
    )


def form(heading, verb):
    return f"""<h1>{heading}</h1>
    <input aria-label=Name id=who {patch(YELLOW, "60%", "40%")}>
    <button onclick="post('{verb}', {{name: $('#who').value}})" {patch(GREEN, "80%", "85%")}>
    Save</button>"""


FORM = {"/": form("New supplier", "add")}
SUPPLIERS = {
    "/": f"""<h1>Suppliers</h1>
    <button onclick="location = '/import'" {patch(RED, "20px", "160px")}>Import</button>
    <button onclick="location = '/new'" {patch(BLUE, "200px", "160px")}>New</button>""",
    "/import": form("Import a list", "import"),
    "/new": form("New supplier", "add"),
}
PAD = {
    "/": """<style>h1, p { user-select: none }</style><h1>Pad</h1>
    <input aria-label=Note id=note style="position: fixed; left: 0; top: 300px">
    <p id=count style="position: fixed; top: 0"></p><div style="height: 4000px"></div><script>
    const events = [];
    for (const type of ['mousedown', 'mouseup', 'dblclick', 'wheel', 'keydown', 'mousemove'])
      addEventListener(type, e => {
        const held = (e.ctrlKey ? 'ctrl ' : '') + (e.shiftKey ? 'shift ' : '');
        const detail = e.key ?? `${e.deltaY ?? e.button} ${e.clientX},${e.clientY}`;
        events.push(`${held}${type} ${detail}` + (e.detail > 2 ? ' triple' : ''));
        $('#count').textContent = events.length + ' events';
      });
    addEventListener('contextmenu', e => e.preventDefault());
    </script>"""
}
ORDER = {
    "/": """<h1>Order</h1><label>Item <input id=item></label>
    <label>Size <select id=size><option>Small<option>Large</select></label>
    <label><input type=checkbox id=gift> Gift</label>
    <table><tr><th>Who<th>Total<tr><td>Ada<td>12.50<tr><td>Bo<td>7.25</table>
    <a href=/help target=_blank>Help</a><div style="height: 2000px"></div>
    <button onclick="post('save', {item: $('#item').value, size: $('#size').value,
      gift: $('#gift').checked})">Save</button>""",
    "/help": "<h1>Help</h1>",
}


def steps_of(library, result):
    return library._store.runs.get(result.run_id).steps
