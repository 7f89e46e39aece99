"""The template matcher against a slow and obvious one. FUZZ_EXAMPLES lengthens the search."""

import os
import unicodedata
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evoskill.errors import InputError
from evoskill.model import template
from evoskill.model.spelling import SPELLINGS
from evoskill.model.text import squeeze

fuzz = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "80")))
pieces = st.sampled_from(
    [
        *"ab {}|*#\\.(1-\n订ß",
        "e\u0301",
        "{a}",
        "{b}",
        "{*}",
        "{#}",
        "{{",
        "2024-01-31",
        "9" * 30,
        "1.5",
    ]
)
texts = st.lists(pieces, max_size=6).map("".join) | st.text(max_size=6)
slots = st.builds(template.slot, st.sampled_from("ab*#"), st.sampled_from([*SPELLINGS, "url", "?"]))
templates = st.lists(texts | slots, max_size=4).map("".join)
values = st.fixed_dictionaries({"a": texts, "b": texts})
tiny = st.text("xy ", min_size=1, max_size=3)


def readings(parts, text, bound):
    if not parts:
        return [] if text else [bound]
    part, found = parts[0], []
    for end in range(1, len(text) + 1):
        wanted = part if isinstance(part, str) else bound.get(part.name, text[:end])
        if text[:end] == wanted:
            more = {} if isinstance(part, str) else {part.name: wanted}
            found += readings(parts[1:], text[end:], bound | more)
    return found


@fuzz
@given(templates, texts, values)
def test_nothing_raises_but_a_clear_error(pattern, text, given_values):
    assert template.matches(pattern, text, given_values) in (True, False)
    assert not template.names(template.forget(pattern))
    assert template.names(template.loosen_numbers(pattern)) == template.names(pattern)
    for read in (template.gist, template.show, lambda p: template.extract(p, text)):
        read(pattern)
    with suppress(InputError):
        template.render(pattern, given_values)


@fuzz
@given(texts, values)
def test_text_is_never_a_template(text, given_values):
    assert template.render(template.literal(text), given_values) == text
    assert template.render(template.generalise(text, given_values), given_values) == text


@fuzz
@given(texts, texts)
def test_a_literal_matches_itself_and_nothing_else(text, other):
    text = unicodedata.normalize("NFC", text)
    assert template.matches(template.literal(text), text, {})
    assert template.matches(template.literal(text), other, {}) == (squeeze(text) == squeeze(other))


@fuzz
@given(st.lists(tiny | st.sampled_from(["{a}", "{b}"]), max_size=5).map("".join), tiny, tiny)
def test_extraction_agrees_with_trying_every_split(pattern, a, b):
    text = template.render(pattern, {"a": a, "b": b})
    found = readings(template.parse(pattern), text, {})
    assert template.extract(pattern, text) == (found[0] if len(found) == 1 else None)


@fuzz
@given(st.lists(tiny | st.sampled_from(["{a}", "{b}"]), max_size=5).map("".join), tiny, tiny)
def test_a_template_matches_what_it_renders(pattern, a, b):
    given_values = {"a": a.strip() or "x", "b": b.strip() or "y"}
    assert template.matches(pattern, template.render(pattern, given_values), given_values)


@pytest.mark.parametrize("pattern", ["Cafe\u0301", "x {b}"])
def test_what_the_two_properties_above_leave_out(pattern):
    assert template.matches(pattern, template.render(pattern, {"b": ""}), {"b": ""})
