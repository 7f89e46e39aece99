import os
import time
from contextlib import closing

from evoskill.model.evidence import Evidence, Trial
from evoskill.model.recording import Exchange
from evoskill.model.skill import Skill, SkillStep
from evoskill.settings import Settings
from evoskill.store.files import LocalFiles
from evoskill.store.recordings import Recordings
from evoskill.store.store import Store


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


def test_a_skills_recordings_and_their_assets_outlast_age_and_size(tmp_path):
    settings = Settings(library=str(tmp_path), recording_days=1, recording_megabytes=0.15)

    def save(store, name):
        script = Exchange("GET", "http://x.test/a.js", 200, body=name.encode(), asset=True)
        page = Exchange("GET", "http://x.test/", 200, body=os.urandom(100_000))
        store.recordings.save(name, [page, script])

    states = ["active", "trial", "suspect", "pending", "candidate", "rejected", "retired"]
    with closing(Store(settings)) as store:
        for state in states:
            steps = [SkillStep(kind="reload")]
            skill = Skill(kind="composite", origin="o", task=state, steps=steps, source_run=state)
            trials = [Trial(task="", passed_with=True, fired=True, run=f"r{n}") for n in range(9)]
            store.skills.add(skill, Evidence(basis="recording", trials=trials), state)
        names = [*states, "r0", "r8", "unused"]
        for name in names:
            save(store, name)
        for path in (tmp_path / "recordings").rglob("*"):
            os.utime(path, (time.time() - 2 * 86400,) * 2)
        save(store, "new")
        assert [name for name in (*names, "new") if store.recordings.load(name)] == [
            *states[:-1], "r0", "new",
        ]  # fmt: skip
        assert len([*(tmp_path / "recordings/assets").iterdir()]) == 8
