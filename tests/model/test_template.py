from hypothesis import assume, given
from hypothesis import strategies as st

from evoskill.model import template
from evoskill.model.spelling import same_entry, spellings
from evoskill.model.text import squeeze
from evoskill.model.urls import origin_of, path_fits, path_pattern

awkward = st.text(st.sampled_from("ab {}|*#\\.$(1订'\""), max_size=12)


@given(awkward, awkward)
def test_generalising_and_rendering_gives_the_text_back(text, value):
    values = {"v": value}
    assert template.render(template.generalise(text, values), values) == text


@given(awkward, awkward)
def test_a_value_is_text_and_matches_only_itself(value, other):
    assume(squeeze(value) and squeeze(other))
    assert template.matches("Row: {v}", f"Row: {value}", {"v": value})
    same = squeeze(value) == squeeze(other)
    assert template.matches("Row: {v}", f"Row: {other}", {"v": value}) == same


@given(awkward.filter(bool), awkward.filter(bool))
def test_what_is_extracted_is_what_was_put_in_or_nothing(a, b):
    found = template.extract("Move {a} to {b}", f"Move {a} to {b}")
    assert found == {"a": a, "b": b}


def test_a_text_that_splits_in_two_ways_gives_no_values():
    assert template.extract("Move {a} to {b}", "Move Back to Basics to Paris") is None
    assert template.extract("{a} x {b} x {c} y", "q x " * 4000) is None


def test_a_value_is_not_found_inside_a_longer_word_or_number():
    assert template.generalise("2 of 12, at 2.50", {"n": "2"}) == "{n} of 12, at 2.50"
    assert template.generalise("姓名是张三。", {"name": "张三"}) == "姓名是{name}。"


def test_dates_are_respelled_but_an_ambiguous_one_is_not_guessed():
    assert {"03/04/2031", "4 Mar 2031", "2031年3月4日"} <= spellings("2031-03-04").keys()
    assert "2031-03-04" not in spellings("03/04/2031")


def test_a_mask_may_add_punctuation_but_not_move_a_decimal_point():
    assert same_entry("(555) 010-2030", "5550102030", masked=True)
    assert same_entry("1,200.00", "1200", masked=True)
    assert not same_entry("950", "9.50", masked=True)
    assert not same_entry("9.50", "950", masked=True)


def test_paths_keep_their_words_and_values_and_lose_their_ids():
    pattern = path_pattern("https://x.test/orders/17/ada-park/edit?x=1", {"name": "Ada Park"})
    assert pattern == "/orders/{#}/{name|slug}/edit"
    assert path_fits(pattern, "https://x.test/orders/9/li-wen/edit/", {"name": "Li Wen"})
    assert not path_fits(pattern, "https://x.test/orders/9/li-wen/delete", {"name": "Li Wen"})
    assert origin_of("https://user:pw@X.test:443/a") == "https://x.test"
