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


@pytest.mark.parametrize(
    "label",
    ["Confirm payment", "Zahlung ausführen", "Mit PayPal zahlen", "Valider le virement", "Realizar el pago",
     "Efetuar pagamento", "Conferma bonifico", "Betaling uitvoeren", "Klant wissen", "Zleć przelew",
     "Odeslat platbu", "Genomför betalning", "Ödemeyi onayla", "Провести платёж", "Здійснити платіж",
     "決済を確定", "결제 진행", "立即付费", "Gespeicherte Suche löschen", "Supprimer la recherche enregistrée"],
)  # fmt: skip
def test_a_payment_or_a_delete_in_several_words_is_irreversible(label):
    assert risk_of(label, ["POST /x"]) == "irreversible"


@pytest.mark.parametrize(
    "label",
    ["Guardar borrador", "Enregistrer la fiche de paie", "Salva busta paga", "振込先を保存", "保存支付方式",
     "Zwischenspeichern", "Salvar e sair", "Сохранить и выйти", "Kaydet ve çık", "一時保存"],
)  # fmt: skip
def test_a_save_that_resembles_neither_is_reversible(label):
    around = ["fiche de paie", "busta paga", "振込先", "支付方式"]
    assert risk_of(label, ["POST /borradores/4"], around=around) == "reversible"


@pytest.mark.parametrize("label", ["Alle Filter löschen", "Effacer les filtres", "Filters wissen"])
def test_clearing_a_filter_is_no_delete(label):
    assert risk_of(label) == "read-only"
