"""format1.zip is a library that release 0.1 made, with what that release read from it.

It is never made again: every later release must open it as it is.
"""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from evoskill import Library, Task
from evoskill.settings import Settings
from evoskill.store.maintenance import backup, integrity
from evoskill.store.runs import FINAL
from evoskill.store.store import Store
from tests.support.teaching import idle

FIXTURE = Path(__file__).with_name("format1.zip")
DERIVED = {"code", "taught", "why"}  # by a migration, from the prose


@pytest.fixture
def then(tmp_path):
    shutil.unpack_archive(FIXTURE, tmp_path / "old")
    return json.loads((tmp_path / "old/as-read-then.json").read_bytes())


def assert_whole(store, then):
    def read(record):
        return record.model_dump(mode="json", exclude_defaults=True, exclude=DERIVED)

    assert [read(store.runs.get(r.id)) for r in store.runs.summaries(live_only=False)] == then[
        "runs"
    ]
    for now, was in zip(store.skills.select(), then["skills"], strict=True):
        assert was.items() <= read(now).items()
    [waiting] = store.approvals.listing("waiting")
    assert [read(waiting.request)] == then["requests"] and waiting.request.screenshot
    assert [doubt.task.text for doubt in store.journal.unresolved(None)] == ["Add Cy Dunn"]
    first = then["runs"][-1]["id"]
    assert store.recordings.load(first) and store.runs.screenshot(first, FINAL)
    assert not integrity.damaged_skills(store.database) and not integrity.damaged_runs(
        store.database
    )


def test_it_opens_whole_and_its_skill_still_runs(then, serve, page):
    site = serve({"/": then["page"]})
    with Library("old", aliases=[[then["url"], site.url]]) as library:
        assert_whole(library._store, then)
        agent = library.wrap(idle)
        done, doubted = (
            agent.run(Task(f"Add {n}", site.url, {"name": n}), page=page)
            for n in ("Di Fox", "Cy Dunn")
        )
    assert (done.status, done.agent_calls, doubted.status) == ("success", 0, "needs_approval")
    assert site.writes == [("save", {"name": "Di Fox"})]


def test_it_restores_as_a_backup(then, location):
    backup.restore(FIXTURE, Settings(library=location), replace=False)
    with closing(Store(Settings(library=location))) as store:
        assert_whole(store, then)
