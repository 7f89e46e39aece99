import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoskill.model.credentials import strip
from evoskill.model.recording import Exchange
from evoskill.model.redaction import Redactor

ENCODINGS = [
    str, str.upper, str.lower, html.escape, quote_plus, json.dumps,
    lambda text: quote(text, safe=""),
    lambda text: quote(quote(text, safe=""), safe=""),
    lambda text: text.encode().hex(),
    lambda text: base64.b64encode(text.encode()).decode(),
    lambda text: base64.b64encode(f"user:{text}".encode()).decode(),
    lambda text: base64.urlsafe_b64encode(f"a{text}!".encode()).decode(),
]  # fmt: skip


@given(
    st.text(st.sampled_from("aZ9 /+&<\"'\\é密%"), min_size=4, max_size=12),
    st.sampled_from(ENCODINGS),
)
def test_a_secret_is_found_in_any_case_and_encoding(middle, encode):
    secret = f"Q{middle}k"
    assert "⟦key⟧" in Redactor({"key": secret}).text(f"before {encode(secret)} after")


def test_a_short_secret_does_not_shred_other_words():
    assert Redactor({"pin": "12"}).text("pin 12, order 1234") == "pin ⟦pin⟧, order 1234"


def test_redacting_twice_changes_nothing():
    redactor = Redactor({"password": "password"})
    assert redactor.text(redactor.text("a password")) == "a ⟦password⟧"


def test_a_token_gets_one_stand_in_everywhere_and_documents_are_dropped():
    page = b'<input name="csrfmiddlewaretoken" value="abc123def456"><a href="/x?t=abc123def456">'
    stripped = strip(
        [
            Exchange("GET", "http://x.test/", 200, "text/html", body=page),
            Exchange("GET", "http://x.test/x?t=abc123def456", 200, "application/pdf", body=b"%PDF"),
        ],
        [],
        Redactor(),
    )
    assert stripped[0].body.count(b"removed-token-0") == 2
    assert (stripped[1].url, stripped[1].body) == ("http://x.test/x?t=removed-token-0", b"")


def test_a_secret_that_a_mask_regroups_is_found():
    assert Redactor({"card": "4111222233334444"}).text("4111 2222-3333 4444") == "⟦card⟧"
    assert Redactor({"card": "4111 2222 3333 4444"}).text("4111222233334444") == "⟦card⟧"


@pytest.mark.parametrize("token", ["63bc1edf6ee1+\\", "63bc/1edf/6ee1", "63bc\\1edf6ee1"])
def test_a_token_that_needs_escaping_leaves_its_script_valid(token):
    data = json.dumps({"csrfToken": token, "watchToken": f"7{token[1:]}"}).replace("/", "\\/")
    page = f'<input name="editToken" value="{token}"><script>{data}</script>'
    exchange = Exchange("GET", "http://app.test/", 200, "text/html", body=page.encode())
    (kept,) = strip([exchange], [], Redactor({}))
    text = kept.body.decode()
    script = json.loads(text.partition("<script>")[2].removesuffix("</script>"))
    assert "1edf" not in text
    assert f'value="{script["csrfToken"]}"' in text
