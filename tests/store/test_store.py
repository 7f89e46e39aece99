import pytest

from evoskill import EvoskillError, Library
from tests.store.samples import EVIDENCE, skill


def test_unusable_places_and_settings_name_the_cause(tmp_path):
    (tmp_path / "file").write_text("x")
    (tmp_path / "library.db").write_text("not a database" * 99)
    for location, settings, said in [
        (tmp_path / "file", {}, "cannot hold a library"),
        (tmp_path, {}, "not a database"),
        (tmp_path / "new", {"max_step": 3}, "max_step"),
    ]:
        with pytest.raises(EvoskillError, match=said):
            Library(location, **settings)


def test_a_database_url_opens_too(tmp_path):
    with Library(f"sqlite:///{tmp_path}/skills.sqlite") as library:
        assert library._store.skills.add(skill(), EVIDENCE, "active").version == 1
