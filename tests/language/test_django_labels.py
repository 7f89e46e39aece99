"""The risk of the labels of Django's admin, in its own translations."""

import gettext
from pathlib import Path

import django
import pytest

from evoskill.model.risk import Risk, risk_of

FOLDER = Path(django.__file__).parent / "contrib/admin/locale"
LOCALES = [
    "en",
    "zh_Hans",
    "zh_Hant",
    "es",
    "de",
    "fr",
    "pt",
    "pt_BR",
    "it",
    "nl",
    "pl",
    "cs",
    "sv",
    "tr",
    "ru",
    "uk",
    "ja",
    "ko",
]
DELETES = ("Delete", "Delete?", "Delete selected %(verbose_name_plural)s", "Delete multiple objects")  # fmt: skip
SAVES = ("Save", "Save as new", "Save and add another", "Save and continue editing")


def risks(locale, labels):
    translate = gettext.translation("django", FOLDER, [locale]).gettext
    said = [translate(label) % {"verbose_name_plural": ""} for label in labels]
    return {label: risk_of(label, ["POST /x"], language=locale) for label in said}


@pytest.mark.parametrize("locale", LOCALES)
def test_a_delete_is_irreversible(locale):
    found = risks(locale, DELETES)
    assert found == dict.fromkeys(found, Risk.IRREVERSIBLE)


@pytest.mark.parametrize("locale", LOCALES)
def test_a_save_is_reversible(locale):
    found = risks(locale, SAVES)
    assert found == dict.fromkeys(found, Risk.REVERSIBLE)
