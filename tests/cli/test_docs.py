import runpy
from pathlib import Path

from evoskill.settings import Settings

ROOT = Path(__file__).parents[2]


def test_the_generated_pages_are_current():
    for name, text in runpy.run_path(str(ROOT / "scripts/generate_docs.py"))["pages"]().items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == text, "run `make docs`"


def test_every_setting_is_described():
    assert [name for name, field in Settings.model_fields.items() if not field.description] == []
