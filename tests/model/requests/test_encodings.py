"""Whether a field carries a value."""

import pytest

from evoskill.model.requests.encodings import carries
from evoskill.model.write import WriteSpec
from tests.support.requests import form, post


@pytest.mark.parametrize(
    ("value", "encoding", "right", "wrong"),
    [
        ("A+", "", "A+", "A-"),
        ("C++", "", "C++", "C#"),
        ("C++", "", "C++", "C"),
        ("1.5 kg", "", "1.5 kg", "15 kg"),
        ("1/11/2025", "", "1/11/2025", "11/1/2025"),
        ("a.b@x.test", "", "a.b@x.test", "ab@x.test"),
        ("9.50", "", "9.5", "950"),
        ("555-1234567", "", "(555) 123-4567", "555-1234568"),
        ("ab12cd", "", "AB-12-CD", "AB-12"),
        ("1,24", "", "1.24", "124"),
        ("1,2,4", "", "1,2,4", "124"),
        ("1.234,50", "", "1234.5", "1.2345"),
        ("1 234,50 €", "", "1234.50", "123450"),
        ("-5", "", "-5.0", "5"),
        ("Zoë 名", "", "Zoë &#21517;", "Zoë ?"),
        ("1.250", "decimal comma", "1250", "1.25"),
        ("1.250", "decimal point", "1.25", "1250"),
        ("1,250", "decimal point", "1250", "1.25"),
        ("n/a", "decimal point", "n/a", "0"),
        ("1.125", "decimal comma", "1125", "1.125"),
        ("urgent", "item", "old, urgent", "non-urgent"),
        ("12.40", "cents", "1240", "12.4"),
        ("2031-04-03", "day", "2031-04-03T00:00:00Z", "2031-03-04T00:00:00Z"),
        ("3 April 2031", "day", "1932940800000", "1932854400000"),
        ("2031-04-03", "day", "20310403", "2031-04-02T22:00:00Z"),
        ("2031-04-03", "midnight", "2031-04-02T22:00:00.000Z", "2031-04-03T22:00:00.000Z"),
        ("2031-04-03", "midnight", "2031-04-03T05:00:00Z", "Invalid Date"),
        ("Tea & cake", "markup", "<p>Tea &amp; <b>cake</b></p>", "<p>Old</p><p>Tea &amp; cake</p>"),
        ("a < b", "markup", "a &lt; b", "a"),
        ("/tmp/lease.pdf", "file", "lease.pdf", "map.pdf"),
    ],
)
def test_a_value_may_change_its_form_but_not_its_meaning(value, encoding, right, wrong):
    assert carries("{v}", right, {"v": value}, encoding)
    assert not carries("{v}", wrong, {"v": value}, encoding)


def spec(fields, **encodings):
    return WriteSpec(method="POST", path="/api", operation="", fields=fields, encodings=encodings)


VALUES = {"who": "bob", "tags": "red, blue", "tags.0": "red", "tags.1": "blue", "level": "High"}


@pytest.mark.parametrize(
    ("declared", "right", "wrong"),
    [
        (spec({"pick[{who}]": "on"}), form({"pick[bob]": "on"}), form({"pick[alice]": "on"})),
        (spec({"to.{#}": "{who}"}), post({"to": ["ann", "bob"]}), post({"to": ["ann"]})),
        (spec({"to.{#}": "{who}"}), form({"to": "bob"}), form({"cc": "bob"})),
        (spec({"t.{#}": "{tags}"}), post({"t": ["old", "blue", "red"]}), post({"t": ["red"]})),
        (spec({"p": "{level}"}, p="option"), post({"p": 4}), post({"p": 2})),
        (spec({"mail": "false"}, mail="off"), form({"a": "1"}), form({"mail": "on"})),
        (spec({"d>t": "{who}"}), form({"d": '{"t": "bob"}'}), form({"d": '{"t": "bo"}'})),
        (spec({}), post({}), post({}, next_action="7f3a")),
    ],
)
def test_a_declaration_admits_only_its_own_write(declared, right, wrong):
    assert declared.matches(right, VALUES, {"High": {"4"}})
    assert not declared.matches(wrong, VALUES, {"High": {"4"}})
