from contextlib import closing

import pytest

from evoskill import Task
from evoskill.model.screen import Screen
from evoskill.providers.text_encoder import LexicalEncoder, load_encoder
from evoskill.retrieval.retriever import retrieve
from evoskill.settings import Settings
from evoskill.store.store import Store
from tests.store.samples import EVIDENCE, ORIGIN, skill


@pytest.fixture
def store(location):
    with closing(Store(Settings(library=location))) as opened:
        yield opened


def recalled(store, text):
    found = retrieve(store, Settings(), Task(text), ORIGIN)
    found.refine(Screen(), lambda: None)
    return [b.values for b in found.composites], [b.name for b in found.related]


def test_recall_by_meaning_binds_the_same_task_and_only_hints_at_another(store):
    assert not isinstance(load_encoder(Settings().encoder), LexicalEncoder)
    store.skills.add(skill(), EVIDENCE, "active")
    store.skills.add(skill("Print the weather chart of {name}"), EVIDENCE, "active")
    assert recalled(store, "Add the supplier Li Wen")[0] == [{"name": "Li Wen"}]
    assert recalled(store, "Register a new vendor") == ([], ["add-supplier"])


def test_without_the_model_matching_is_lexical_and_says_so(tmp_path, caplog):
    assert isinstance(load_encoder(str(tmp_path)), LexicalEncoder)
    assert "matching by words" in caplog.text
