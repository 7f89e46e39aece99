"""When two requests are of one kind, when one repeats the other, and how settings name them."""

import pytest

from evoskill import EvoskillError, Library
from evoskill.model.requests import identity
from evoskill.model.requests.patterns import NamedRoles
from evoskill.model.write import Write
from tests.support.requests import ORIGIN, form, odata, post, rpc

VALUES = ("Ada", "Bob", "250", "999")


def kind(write):
    return identity.kind(write.method, write.url, write.decoded, VALUES)


def repeat_key(write):
    return identity.repeat_key(write.method, write.url, write.decoded, VALUES)


@pytest.mark.parametrize(
    ("one", "same", "other"),
    [
        (post("<list>Ada</list>"), post("<list>Bob</list>"), post("<delete>Bob</delete>")),
        (post("7|Orders|list|1"), post("7|Orders|list|2"), post("7|Orders|drop|2")),
        (post({"q": "rows", "of": "Ada"}), post({"q": "rows", "of": "Bob"}), post({"q": "wipe", "of": "Bob"})),
        (post({"op": 1, "id": 4}), post({"op": 1, "id": 5}), post({"op": 2, "id": 4})),
        (post(rpc("call", "rows")), post(rpc("call", "rows", id=9)), post(rpc("call", "wipe"))),
        (form({"x": '{"do": "rows"}'}), form({"x": '{"do":"rows"}'}), form({"x": '{"do": "wipe"}'})),
        (post([], next_action="a1"), post([], next_action="a1"), post([], next_action="b2")),
        (odata("DELETE Orders(5)"), odata("DELETE Orders(6)"), odata("DELETE Users(5)")),
        (post({}, "/people/Ada"), post({}, "/people/Bob"), post({}, "/people/all")),
    ],
)  # fmt: skip
def test_sharing_an_envelope_does_not_make_one_kind(one, same, other):
    assert kind(one) == kind(same) != kind(other)


@pytest.mark.parametrize(
    ("one", "again", "other"),
    [
        (post(rpc("pay", "250")), post(rpc("pay", "250", id=2)), post(rpc("pay", "999"))),
        (post({"a": 250}, "/pay?r=7"), post({"a": 250}, "/pay?r=8"), post({"a": 999}, "/pay?r=7")),
        (post({"id": 4, "n": 1}), post({"id": 4, "n": 2}), post({"id": 5, "n": 1})),
        (post({"ids": [4], "at": 1798000000000}), post({"ids": [4], "at": 1798000000999}), post({"ids": [5], "at": 1798000000000})),
        (post({"t": "Ada", "once": "k3j4h5g6a"}), post({"t": "Ada", "once": "p0o9i8u7y"}), post({"t": "Bob", "once": "k3j4h5g6a"})),
        (post({"on": "2031-04-03T00:00:00Z"}), post({"on": "2031-04-03T00:00:00Z"}), post({"on": "2031-04-04T00:00:00Z"})),
    ],
)  # fmt: skip
def test_a_counter_does_not_make_a_repeat_a_new_write(one, again, other):
    assert repeat_key(one) == repeat_key(again) != repeat_key(other)


@pytest.mark.parametrize(
    ("pattern", "write", "named"),
    [
        ("POST /api", post({}), True),
        ("/ap*", post({}, method="PUT"), True),
        ("post /api/", post({}), True),
        ("PUT /api", post({}), False),
        ("POST /api order.*", post(rpc("order.rows")), True),
        ("POST /api order.*", post(rpc("user.rows")), False),
        ("/api rows", post({"fn": "rows"}), True),
        ("/api order.*", post([rpc("order.rows"), rpc("user.drop", id=2)]), False),
        ("GET /api", Write.of("GET", f"{ORIGIN}/api?id=1", {}, b""), True),
        ("/api", Write.of("GET", f"{ORIGIN}/api", {}, b""), False),
    ],
)
def test_a_setting_names_requests_by_method_path_and_operation(pattern, write, named):
    assert NamedRoles(reads=[pattern]).is_read(write) == named


def test_what_both_settings_name_is_a_write():
    named, write = NamedRoles(["/api"], ["/api drop"]), post([rpc("rows"), rpc("drop", id=2)])
    assert named.is_write(write) and not named.is_read(write)


@pytest.mark.parametrize(
    "text", ["", "orders", "POST", "SEND /x", "https://a.test/x", "GET /x?a=1"]
)
def test_a_pattern_that_could_name_nothing_is_refused(text, tmp_path):
    with pytest.raises(EvoskillError, match=r"writes.*a method, a path"):
        Library(tmp_path / "library", writes=[text])
