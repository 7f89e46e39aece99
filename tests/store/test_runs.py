import pytest

from evoskill import EvoskillError
from evoskill.model.trajectory import Run, StoredTask


def test_a_whole_id_finds_its_run_even_if_it_starts_another(store):
    for id_ in ("abc", "abcd"):
        store.runs.save(Run(id=id_, task=StoredTask(text=id_)))
    assert store.runs.get("abc").task.text == "abc"
    with pytest.raises(EvoskillError, match="more than one"):
        store.runs.get("ab")
