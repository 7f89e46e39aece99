"""What a recording keeps for the page, and how it answers."""

import base64
import gzip
import json

import pytest

from evoskill.model import credentials
from evoskill.model.recording import RECEIVED, STORED, Exchange, call_arguments, frame_exchange
from evoskill.model.redaction import Redactor
from evoskill.model.write import Write
from evoskill.surfaces.browser.playback import Playback
from tests.support.site import HEAD
from tests.support.teaching import library_bytes, scripted

HOME = "http://a.test"


def call(**arguments):
    body = json.dumps({"method": "read", "params": arguments}).encode()
    return Write.of("POST", f"{HOME}/rpc", {"content-type": "application/json"}, body)


def test_a_call_is_answered_by_its_arguments_and_not_by_its_turn():
    calls = [call(model="menu"), call(model="party"), call(model="party", id=4)]
    playback = Playback([
        Exchange("POST", c.url, 200, body=bytes([n]), action=c.action, arguments=call_arguments(c))
        for n, c in enumerate(calls)
    ])  # fmt: skip
    asked = [calls[2], calls[1], calls[1], calls[0]]
    assert [playback.reply("POST", c.url, c).body[0] for c in asked] == [2, 1, 1, 0]


@pytest.mark.parametrize(
    ("asked", "is_answered"),
    [
        ("?q=Acm&page=1&at=1798700471000", True),
        ("?q=Acme&page=1&at=1798700999000", True),
        ("?q=Acme&page=12&at=1798700471000", False),
        ("?q=Bolt&page=1&at=1798700471000", False),
        ("?q=Acme", False),
    ],
)
def test_only_a_typed_beginning_or_another_time_stands_for_a_recorded_read(asked, is_answered):
    playback = Playback([Exchange("GET", f"{HOME}/find?q=Acme&page=1&at=1798700471000", 200)])
    assert (playback.reply("GET", f"{HOME}/find{asked}") is not None) == is_answered


def test_a_stored_log_in_is_taken_out_under_any_name_and_a_jwt_keeps_its_shape():
    claims = base64.urlsafe_b64encode(b'{"admin":true,"mail":"a@b.test","exp":5}').decode()
    jwt = f"eyJhbGciOiJIUzI1NiJ9.{claims.rstrip('=')}.c2lnbmF0dXJl"
    local = {"u": json.dumps({"s": "9f8e7d6c5b4a39281706"}), "auth": jwt, "theme": "dark"}
    stored = Exchange(STORED, HOME, 200, "application/json", body=json.dumps({"local": local}).encode())  # fmt: skip
    (clean,) = credentials.strip([stored], [], Redactor())
    kept = json.loads(clean.body)["local"]
    assert "9f8e7d6c" not in kept["u"] and "c2lnbmF0dXJl" not in kept["auth"]
    said = json.loads(base64.urlsafe_b64decode(kept["auth"].split(".")[1] + "=="))
    assert (kept["theme"], said["admin"], "mail" in said) == ("dark", True, False)
    assert said["exp"] > 4e9


def test_a_binary_frame_keeps_its_length_without_its_secret_unless_it_is_compressed():
    plain = b"\x0a\x09\xffhunter-22\x10\x01"
    frames = [frame_exchange(RECEIVED, HOME, 1, body) for body in (plain, gzip.compress(plain))]
    kept = credentials.strip(frames, [], Redactor({"password": "hunter-22"}))
    assert [frame.body for frame in kept] == [b"\x0a\x09\xffxxxxxxxxx\x10\x01", b""]


def test_a_page_that_needs_its_storage_and_a_numeric_secret_is_proved(lesson, tmp_path):
    token = "k3y5t0re9a8b7c6d5e4f3a2b"
    app = """<h1>Notes</h1><script>if (JSON.parse(localStorage.me).key) document.write(`
      <label>Note <input id=n></label><label>PIN <input id=p type=number></label>
      <button onclick="post('note', {text: $('#n').value, pin: $('#p').value})">Save</button>`)</script>"""
    pages = {"/": app, "/in": HEAD}
    taught = lesson("Add the note {text}", pages, secrets={"pin": "480915"})
    taught.page.goto(f"{taught.site.url}in")
    taught.page.evaluate("key => localStorage.me = JSON.stringify({key})", token)

    def script(page, text, pin):
        page.get_by_label("Note").fill(text)
        page.get_by_label("PIN").fill(pin)
        page.get_by_role("button").click()

    taught.replay(scripted(script), text="Call back").mark(True)
    assert [skill.state for skill in taught.library.learn().skills] == ["active"]
    assert token.encode() not in library_bytes(tmp_path / "library")


@pytest.mark.parametrize(
    "local",
    [
        {"password": "Grüße"},
        {"login": json.dumps({"user": "ada", "password": "Grüße"})},
        {"credentials": json.dumps(["ada", "Grüße"])},
        {"token": json.dumps({"value": "Grüße"})},
        {"pin": "Grüße"},
    ],
)
def test_whatever_is_stored_under_a_secrets_name_is_blanked(local):
    body = json.dumps({"local": local}).encode()
    stored = Exchange(STORED, HOME, 200, "application/json", body=body)
    assert b"Gr" not in credentials.strip([stored], [], Redactor())[0].body


def test_a_sign_on_gets_back_the_state_that_it_made_up_and_a_filter_is_no_such_state():
    back = f"{HOME}/back?state="
    playback = Playback([
        Exchange("GET", f"{HOME}/auth?app=erp&state=k3J9%2FxQ2mZ", 302, location=f"{back}k3J9%2FxQ2mZ"),
        Exchange("GET", f"{HOME}/list?state=open", 200),
    ])  # fmt: skip
    assert (
        playback.reply("GET", f"{HOME}/auth?app=erp&state=Zz81%2BaB77").location
        == f"{back}Zz81%2BaB77"
    )
    assert playback.reply("GET", f"{HOME}/auth?app=crm&state=Zz81%2BaB77") is None
    assert playback.reply("GET", f"{HOME}/list?state=closed") is None
