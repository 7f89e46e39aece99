import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from evoskill.retrieval.rank.training import update_index_and_reranker
from evoskill.settings import Settings
from evoskill.store.store import Store
from tests.support.retrieval import WORDS, add, past_run, served

ADD, REWORDED = 'Add the supplier "{name}"', 'Create a vendor called "Li Wen"'
HIRE, HIRING = 'Hire the person "{name}"', 'Hire a person named "Li Wen"'


def opened(library, **settings):
    return closing(Store(Settings(library=str(library), **settings)))


def test_a_skill_from_another_process_is_there_at_the_next_run(store):
    add(store, ADD)
    assert served(store, HIRING) == []
    program = (
        "from evoskill.store.store import Store; from tests.support.retrieval import *\n"
        f"store = Store(Settings(library={str(store.folder)!r})); add(store, {HIRE!r})\n"
        f"assert served(store, {REWORDED!r}) == ['add-supplier']"
    )
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[3], check=True)
    assert served(store, HIRING) == ["hire-person"]


@pytest.mark.parametrize("harm", ["deleted", "corrupt", "moved"])
def test_the_index_is_rebuilt(tmp_path, harm):
    with opened(tmp_path / "first") as store:
        add(store, ADD)
        assert served(store, REWORDED)
    copy = shutil.copytree(tmp_path / "first", tmp_path / "copy")
    if harm == "deleted":
        shutil.rmtree(copy / "index")
    elif harm == "corrupt":
        (copy / "index/chroma.sqlite3").write_bytes(b"rubbish" * 999)
    with opened(copy) as store:
        assert served(store, REWORDED) == ["add-supplier"]


def test_an_index_that_is_deleted_while_in_use_loses_nothing(store):
    add(store, ADD)
    assert served(store, REWORDED)
    shutil.rmtree(store.folder / "index")
    add(store, HIRE)
    assert served(store, HIRING) + served(store, REWORDED) == ["hire-person", "add-supplier"]


def test_another_encoder_indexes_again(store):
    added = add(store, ADD)
    spaces = ["meaning:lexical", f"meaning:{Settings().encoder}"]
    assert served(store, REWORDED)
    assert len(store.skill_index.vectors(spaces, [added.id])) == 1
    assert served(store, REWORDED, settings=Settings())
    (first,), (second,) = store.skill_index.vectors(spaces, [added.id]).values()
    assert first != second


def test_every_database_indexes_and_learns(location):
    with opened(location) as store:
        added = add(store, ADD, source_run=past_run(store, "Add"))
        store.skills.record(added.id, past_run(store, REWORDED), succeeded=True)
        update_index_and_reranker(store, WORDS)
        assert len(store.samples.latest("lexical", 9)) == 1
        assert served(store, REWORDED) == served(store, 'Add the supplier "X"') == [added.name]


def test_a_chroma_server_is_shared_and_may_go_down(tmp_path, chroma_server, caplog):
    url = chroma_server.url
    with (
        opened(tmp_path / "a", chroma_url=url) as one,
        opened(tmp_path / "a", chroma_url=url) as two,
        opened(tmp_path / "b", chroma_url=url) as stranger,
    ):
        add(one, ADD)
        add(stranger, HIRE)
        assert served(one, REWORDED) == served(two, REWORDED) == ["add-supplier"]
        assert served(stranger, HIRING) == ["hire-person"]
        assert not (one.folder / "index").exists()
        assert "Chroma" not in caplog.text
        chroma_server.stop()
        try:
            assert served(one, REWORDED) == ["add-supplier"]
            with opened(tmp_path / "a", chroma_url=url) as late:
                assert served(late, REWORDED) == ["add-supplier"]
        finally:
            chroma_server.start()
        assert "The Chroma server" in caplog.text
