"""Putting other values into a recording."""

import html
import json
from random import Random
from urllib.parse import parse_qs, quote, urlsplit

import pytest

from evoskill.learning.replay.renaming import Renamer
from evoskill.learning.replay.substitute import unused_value

NAME = Renamer({"name": "O'Hara & Co"}, {"name": "O'Hasb & Dp"})


@pytest.mark.parametrize(
    ("content_type", "then", "now"),
    [
        ("text/html", "<b>O&#39;Hara &amp; Co</b>", "<b>O&#x27;Hasb &amp; Dp</b>"),
        ("text/html", "<i title=\"O'Hara &#38; Co\">", '<i title="O&#x27;Hasb &amp; Dp">'),
        ("text/html", "<i class=\"O'Hara & Co\">", "<i class=\"O'Hara & Co\">"),
        ("text/html", r"<script>f('O\'Hara \x26 Co')</script>", "<script>f(\"O'Hasb & Dp\")</script>"),
        ("application/json", r'{"a": "O\u0027Hara \u0026 Co"}', '{"a": "O\'Hasb & Dp"}'),
        ("text/plain", '42["set",{"a":"O\'Hara & Co"}]', '42["set",{"a":"O\'Hasb & Dp"}]'),
        ("text/javascript", r"f('<b>O\'Hara &amp; Co<\/b>\$')", r'f("<b>O&#x27;Hasb &amp; Dp<\/b>$")'),
    ],
)  # fmt: skip
def test_a_value_is_found_whatever_its_escapes(content_type, then, now):
    assert NAME.body(then, content_type) == now


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("http://a.test/?f=name+ILIKE+%27%25acme%25%27", "http://a.test/?f=name+ILIKE+%27%25adnf%25%27"),
        ("http://a.test/by%20acme/x", "http://a.test/by%20adnf/x"),
        ("http://acme/#/list?q=acme", "http://acme/#/list?q=adnf"),
        ("http://a.test/?acme=1&b=acmes", "http://a.test/?acme=1&b=acmes"),
    ],
)  # fmt: skip
def test_an_address_is_renamed_in_its_decoded_parts(then, now):
    assert Renamer({"n": "acme"}, {"n": "adnf"}).url(then) == now


def test_a_number_is_renamed_as_an_id_and_not_as_a_count():
    renamed = Renamer({"n": "17"}, {"n": "18"}).text('{"id": 17, "total": 17, "name": "Bug #17"}')
    assert json.loads(renamed) == {"id": 18, "total": 17, "name": "Bug #18"}


def test_a_value_survives_any_nesting_of_formats():
    wrappers = [
        (lambda t: json.dumps({"v": t}), lambda t: json.loads(t)["v"]),
        (lambda t: f"<p>{html.escape(t)}</p>", lambda t: html.unescape(t[3:-4])),
        (lambda t: f"/find?q={quote(t, safe='')}", lambda t: parse_qs(urlsplit(t).query)["q"][0]),
    ]
    draw = Random(7)
    for _ in range(300):
        middle = "".join(draw.choices("ab é&'\"/%+=中", k=4))
        old, new = f"Kite{middle}x", f"Kiuf{middle}y"
        layers, text = draw.choices(wrappers, k=draw.randint(1, 2)), old
        for wrap, _ in layers:
            text = wrap(text)
        text = Renamer({"n": old}, {"n": new}).text(text)
        for _, unwrap in reversed(layers):
            text = unwrap(text)
        assert text == new


def test_another_value_is_none_of_a_run_of_consecutive_ids():
    taken = " ".join(f"PO-{n}" for n in range(1000, 1013))
    other = unused_value("PO-1004", taken)
    assert other not in taken and other.startswith("PO-") and other[3:].isdigit()
    assert unused_value("7", " ".join(map(str, range(100)))).isdigit()
    assert int(unused_value("7", " ".join(map(str, range(100))))) >= 100
