import pytest

from evoskill import Library
from evoskill.demo.folder import claim
from evoskill.errors import InputError


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_rerun_removes_the_library_and_nothing_else(tmp_path):
    folder = claim(str(tmp_path / "new" / "demo"))
    (folder / "notes.txt").write_text("mine")
    clean = names(folder)
    Library(folder).close()
    assert names(folder) != clean
    assert names(claim(str(folder))) == clean


def test_a_library_that_the_demo_did_not_make_is_left_alone(tmp_path):
    Library(tmp_path / "mine").close()
    held = names(tmp_path / "mine")
    with pytest.raises(InputError, match="did not make it"):
        claim("mine")
    assert names(tmp_path / "mine") == held


@pytest.mark.parametrize("location", ["", "sqlite:///demo.db", "file", "file/below"])
def test_what_is_no_folder_is_refused(tmp_path, location):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(InputError):
        claim(location)
    assert names(tmp_path) == ["file"]
