"""Numbers and dates in other locales."""

from datetime import date
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from evoskill import EvoskillError
from evoskill.language.locales import convention_of
from evoskill.model.conversion import UNKNOWN, Written, day_in, for_control, for_skill, number_in
from evoskill.model.skill import Parameter, Skill, SkillStep
from evoskill.model.spelling import spell, spellings

LOCALES = ("en_US", "en_GB", "en_IN", "zh_CN", "es_ES", "es_MX", "de_DE", "de_CH", "fr_FR", "pt_BR", "it_IT", "nl_NL",
           "pl_PL", "cs_CZ", "sv_SE", "tr_TR", "ru_RU", "uk_UA", "ja_JP", "ko_KR")  # fmt: skip


@given(st.sampled_from(LOCALES), st.decimals(-(10**8), 10**8, places=3))
def test_a_number_is_read_as_its_locale_writes_it(locale, number):
    text = format_decimal(number, locale=locale)
    assert Decimal(number_in(text, convention_of(locale))) == number


@given(st.sampled_from(LOCALES), st.sampled_from(["medium", "long"]), st.dates(date(1900, 1, 1), date(2100, 1, 1)))  # fmt: skip
def test_a_date_is_read_as_its_locale_writes_it(locale, length, day):
    assert day_in(format_date(day, length, locale), convention_of(locale)) == day


@pytest.mark.parametrize(
    ("value", "spelling", "written"),
    [
        ("1.200", "money", None),
        ("1.200,5", "money", "1200.50"),
        ("1,250", "money", "1250.00"),
        ("1.200", "number", None),
        ("1.200", "number:,", "1200"),
        ("007", "number", None),
    ],
)
def test_spellings_of_numbers(value, spelling, written):
    assert spell(value, spelling) == written


@pytest.mark.parametrize(
    ("value", "typed", "spelling"),
    [("1.200", "1200", "number:,"), ("1,200", "1200", "number:."), ("24.95", "2495", None)],
)
def test_a_number_without_its_marks_is_no_slug(value, typed, spelling):
    assert spellings(value).get(typed) == spelling


def cell(text, locale=""):
    return Written.of(text, convention_of(locale))


@pytest.mark.parametrize(
    ("example", "step", "value", "page", "entered"),
    [
        ("2027-02-15", "{v}", "01.04.2027", "", "2027-04-01"),
        ("2027-02-15", "{v}", "1. April 2027", "", "2027-04-01"),
        ("2027-02-15", "{v}", "01/04/2027", "fr", "2027-04-01"),
        ("2027-02-15", "{v}", "01/04/2027", "en", "`locale`"),
        ("2027-02-15", "{v}", cell("01/04/2027"), "fr", "`locale`"),
        ("2027-02-15", "{v}", cell("01/04/2027", "en-US"), "fr", "2027-01-04"),
        ("2027-02-15", "{v}", "01.04.27", "de", "year in full"),
        ("15.02.2027", "{v}", "2027-04-01", "", "01.04.2027"),
        ("02/15/2027", "{v}", "01/04/2027", "fr", "01/04/2027"),
        ("02/15/2027", "{v}", cell("01/04/2027", "en-GB"), "", "04/01/2027"),
        ("02/03/2027", "{v}", "2027-04-01", "", "`locale`"),
        ("02/03/2027", "{v|dmy}", cell("01/04/2027", "en-US"), "", "2027-01-04"),
        ("02/03/2027", "{v}", cell("01/04/2027", "en-GB"), "en-US", "04/01/2027"),
        ("02/03/2027", "{v}", cell("02/03/2027", "en-GB"), "en-US", "03/02/2027"),
        ("02/03/2027", "{v}", cell("01/04/2027", "en-GB"), "en", "01/04/2027"),
        ("02/03/2027", "{v}", cell("01/04/2027"), "en", "01/04/2027"),
        ("02/03/2027", "{v}", "13/04/2027", "en", "13/04/2027"),
        ("02/15/2027", "{v}", cell("01/04/2027"), "en", "`locale`"),
        ("02/15/2027", "{v}", "13/04/2027", "en", "04/13/2027"),
        ("03/03/2027", "{v}", "2027-04-01", "fr", "01/04/2027"),
        ("03/03/2027", "{v}", "2027-04-01", "", "`locale`"),
        ("15-02-2027", "{v}", cell("01/04/2027", "en-US"), "nl", "04-01-2027"),
        ("5. 2. 2027", "{v}", cell("04/01/2027", "en-US"), "cs", "1. 4. 2027"),
        ("2027.02.15", "{v}", cell("04/01/2027", "en-US"), "ko", "2027.04.01"),
        ("15. Februar 2027", "{v}", cell("04/01/2027", "en-US"), "de", "2027-04-01"),
        ("15. Februar 2027", "{v}", "3. Mai 2027", "de", "3. Mai 2027"),
        ("15/02/27", "{v}", cell("04/01/27", "en-US"), "", "other order"),
        ("15/02/27", "{v}", cell("04/01/27", "fr"), "", "04/01/27"),
        ("02/15/2027 08:00", "{v}", cell("01/04/2027 09:30", "en-GB"), "", "other order"),
        ("24.95", "{v}", cell("1.200 €", "de"), "en", "1200 €"),
        ("24.95", "{v}", cell("1.200 EUR"), "en", "`locale`"),
        ("24.95", "{v}", cell("+9,50", "de"), "en", "+9.50"),
        ("24.95", "{v}", cell(",5", "de"), "en", "0.5"),
        ("12.5%", "{v}", cell("1,125%", "de"), "en", "1.125%"),
        ("24.95", "{v}", cell("1,200", "en"), "de", "1200"),
        ("1.200", "{v}", cell("1.200", "en"), "de", "1,200"),
        ("1,200,000", "{v}", cell("9,5", "de"), "", "9.5"),
        ("9.5", "{v|money}", "1,125", "es", "`locale`"),
        ("1,200", "{v|number:.}", cell("1,125", "de"), "", "1.1250"),
        ("1.200", "{v|number:,}", cell("1.125", "en"), "", "1.1250"),
        ("1.200", "{v|number:,}", "1.125", "", "1.125"),
        ("24.95", "{v}", "1.200,50", "", "1200.50"),
        ("24.95", "{v}", cell("1.200", "de"), "", "1200"),
        ("24.95", "{v}", cell("1.200"), "de", "`locale`"),
        ("24.95", "{v}", "1,200.50", "", "1,200.50"),
        ("24,95", "{v}", "9.5", "", "9,5"),
        ("24,95", "{v}", "1.250", "", "1.250"),
        ("24,95", "{v}", cell("1.250", "en"), "", "1,250"),
        ("980", "{v}", cell("9.5", "en"), "de", "9,5"),
        ("980", "{v}", cell("1.200", "de"), "", "1200"),
        ("980", "{v}", "9.5", "de", "9.5"),
        ("9.5", "{v|money}", "1.200", "de", "1200"),
        ("9.5", "{v|money}", "1.200", "", "`locale`"),
        ("Acme", "{v}", cell("1.200", "de"), "en", "1.200"),
    ],
)
def test_a_value_is_written_as_the_example_was(example, step, value, page, entered):
    steps, parameters = [SkillStep(kind="fill", value=step)], [Parameter(name="v", example=example)]
    skill = Skill(kind="composite", origin="", task="Set {v}", parameters=parameters, steps=steps)
    try:
        assert for_skill(skill, "v", value, UNKNOWN, convention_of(page)) == entered
    except EvoskillError as error:
        assert not entered[0].isdigit() and entered in str(error)


@pytest.mark.parametrize(
    ("value", "locale", "page", "entered"),
    [("9,50", "", "en", "9.50"), ("1.125", "", "en", "1.125"), ("1,125", "", "de", "1.125"),
     ("1.125", "de", "en", "1125"), ("1.125", "", "de", None), ("1.125", "", "es", None)],
)  # fmt: skip
def test_a_number_field_takes_a_point(value, locale, page, entered):
    arguments = (value, "number", convention_of(locale), convention_of(page))
    if entered:
        assert for_control(*arguments) == entered
    else:
        with pytest.raises(EvoskillError, match=r"may be 1\.125 or 1125: set `locale`"):
            for_control(*arguments)
