import os
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from evoskill import EvoskillError, Library, Task
from evoskill.model.evidence import Evidence
from evoskill.model.recording import Exchange
from evoskill.model.screen import Screen
from evoskill.model.skill import Parameter, Skill, SkillStep
from evoskill.model.trajectory import Run, StoredTask
from evoskill.providers.text_encoder import LexicalEncoder, load_encoder
from evoskill.retrieval.retriever import retrieve
from evoskill.settings import Settings
from evoskill.store.files import LocalFiles
from evoskill.store.recordings import Recordings
from evoskill.store.sql.database import VERSION_TABLE
from evoskill.store.sql.tables import Table
from evoskill.store.store import Store

ORIGIN = "https://erp.test"
EVIDENCE = Evidence(basis="sandbox", other_values=True)


def skill(task="Add the supplier {name}", key="Enter"):
    return Skill(
        kind="composite", origin=ORIGIN, task=task, steps=[SkillStep(kind="press", value=key)],
        parameters=[Parameter(name="name", example="Ada Park")], source_run="r1", fingerprint="f1",
    )  # fmt: skip


@pytest.fixture
def store(location):
    with closing(Store(Settings(library=location))) as opened:
        yield opened


@pytest.fixture
def local(tmp_path):
    with closing(Store(Settings(library=str(tmp_path / "库")))) as opened:
        yield opened


def test_the_migrations_build_the_schema_of_the_tables(store):
    with store.database.connection() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, Table.metadata) == []


def test_versions_are_kept_and_a_rejected_one_displaces_nothing(store):
    first = store.skills.add(skill(), EVIDENCE, "active", platform="web")
    store.skills.add(skill(key="Tab"), EVIDENCE, "rejected", reason="It broke a task.")
    current = store.skills.get("add-supplier")
    assert (current.id, current.version, current.platform) == (first.id, 1, "web")
    assert (current.skill.source_run, current.skill.fingerprint) == ("r1", "f1")
    store.skills.add(skill(key="Space"), EVIDENCE, "active")
    history = [
        (v.skill.steps[0].value, v.state, v.reason) for v in store.skills.versions(first.id[:5])
    ]
    assert history == [
        ("Enter", "retired", ""),
        ("Tab", "rejected", "It broke a task."),
        ("Space", "active", ""),
    ]


def test_use_moves_confidence_and_a_second_verdict_replaces_the_first(store):
    added = store.skills.add(skill(), EVIDENCE, "active")
    up = store.skills.record(added.id, "run", succeeded=True)
    down = store.skills.record(added.id, "run", succeeded=False)
    assert down.confidence < added.confidence < up.confidence
    assert (down.successes, down.failures) == (0, 1)


def test_counts_are_exact_under_concurrent_writers(store):
    added = store.skills.add(skill(), EVIDENCE, "active")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: store.skills.record(added.id, str(n), succeeded=True), range(30)))
    assert store.skills.get(added.id).successes == 30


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


def test_a_newer_format_is_refused_untouched(local):
    store = local
    store.close()
    file = store.folder / "library.db"
    with closing(sqlite3.connect(file)) as database, database:
        database.execute(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    before = file.read_bytes()
    with pytest.raises(EvoskillError, match="format 9999"):
        Library(store.folder)
    assert file.read_bytes() == before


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


def test_a_whole_id_finds_its_run_even_if_it_starts_another(store):
    for id_ in ("abc", "abcd"):
        store.runs.save(Run(id=id_, task=StoredTask(text=id_)))
    assert store.runs.get("abc").task.text == "abc"
    with pytest.raises(EvoskillError, match="more than one"):
        store.runs.get("ab")


def test_a_database_url_opens_too(tmp_path):
    with Library(f"sqlite:///{tmp_path}/skills.sqlite") as library:
        assert library._store.skills.add(skill(), EVIDENCE, "active").version == 1


def test_recordings_are_pruned_by_age_and_size(tmp_path):
    recordings = Recordings(LocalFiles(tmp_path), max_days=1, max_megabytes=0.25)
    script = Exchange("GET", "http://x.test/a.js", 200, body=b"shared", asset=True)
    for age, name in [(2, "stale"), (0.5, "old"), (0.2, "recent"), (0, "new")]:
        recordings.save(
            name, [Exchange("GET", "http://x.test/", 200, body=os.urandom(100_000)), script]
        )
        os.utime(tmp_path / f"recordings/{name}.zip", (time.time() - age * 86400,) * 2)
    recordings.prune()
    assert [name for name in ("stale", "old", "recent", "new") if recordings.load(name)] == [
        "recent",
        "new",
    ]
    assert recordings.load("new")[1] == script


def test_a_long_task_and_a_nul_are_stored(store):
    task = f"Add {os.urandom(4000).hex(' ', 4)} {{name}}"
    added = store.skills.add(skill(task), EVIDENCE, "rejected", reason="It said \0.")
    assert store.skills.get(added.id).skill.task == task
