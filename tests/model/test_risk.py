"""How much harm an action can do."""

import pytest

from evoskill.model.risk import risk_of


@pytest.mark.parametrize(
    ("label", "requests", "risk"),
    [
        ("Cancel", [], "read-only"),
        ("Save", ["POST /orders/4/change"], "reversible"),
        ("保存", ["POST /x"], "reversible"),
        ("Save", ["POST /posts/4/publish"], "costly"),
        ("Go", ["POST /x"], "costly"),
        ("提交", ["POST /x"], "costly"),
        ("Pay now", [], "irreversible"),
        ("确认转账", ["POST /x"], "irreversible"),
        ("OK", ["DELETE /items/4"], "irreversible"),
        ("Save", ["POST /graphql deleteItem"], "irreversible"),
        ("Display name", [], "read-only"),
    ],
)
def test_risk_comes_from_wording_and_requests(label, requests, risk):
    assert risk_of(label, requests) == risk


def test_a_chinese_button_means_the_same_with_a_space_in_it():
    assert risk_of("删 除", ["POST /user/del"]) == "irreversible"


@pytest.mark.parametrize(
    ("label", "language", "risk"),
    [
        ("Add supplier", "en", "reversible"),
        ("Lieferanten anlegen", "", "reversible"),
        ("Save and add supplier", "en", "reversible"),
        ("Save and close", "en-GB", "reversible"),
        ("Add to blacklist", "en", "costly"),
        ("Save & supply", "en", "costly"),
        ("保存して送信", "ja", "costly"),
        ("保存して凍結", "ja", "costly"),
        ("Slet tag", "", "costly"),
        ("Save", "da", "costly"),
        ("Tag löschen", "en", "irreversible"),
        ("Filter löschen", "de", "costly"),
    ],
)
def test_a_label_is_reversible_only_if_all_of_it_is_understood(label, language, risk):
    around = ["Suppliers", "Neuer Lieferant"]
    assert risk_of(label, ["POST /x"], around=around, language=language) == risk
