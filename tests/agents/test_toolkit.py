import pytest

from evoskill.agents.toolkit import keys
from evoskill.agents.toolkit.arguments import Arguments, ToolFailure
from evoskill.agents.toolkit.controls import web_address


@pytest.mark.parametrize(
    ("written", "spelled"),
    [
        ("Return", "Enter"), ("KP_Enter", "Enter"), ("ctrl+S", "Control+s"), ("+", "+"),
        ("ctrl++", "Control++"), ("Page_Down", "PageDown"), ("shift+a", "Shift+A"), ("f12", "F12"),
        ("Control_L+minus", "Control+-"), ("ARROWLEFT", "ArrowLeft"), (" ", "Space"), ("KP_7", "7"),
    ],
)  # fmt: skip
def test_keys_are_respelled(written, spelled):
    assert keys.chord(keys.split(written)) == spelled


def test_only_modifiers_can_be_held():
    with pytest.raises(ToolFailure, match="not a modifier"):
        keys.modifiers(["shift", "a"])


def test_an_address_without_a_scheme_is_https():
    assert web_address("shop.test:8443/a?b") == "https://shop.test:8443/a?b"


@pytest.mark.parametrize("url", ["file:///notes.txt", "javascript:void(0)", "/admin", ""])
def test_other_addresses_are_refused(url):
    with pytest.raises(ToolFailure, match="http and https"):
        web_address(url)


@pytest.mark.parametrize("given", ['{"x": NaN, "y": 1}', {"x": True, "y": 1}, {"x": 1}, "[]"])
def test_a_point_needs_two_real_numbers(given):
    with pytest.raises(ToolFailure):
        _ = Arguments(given).point
