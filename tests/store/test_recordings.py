import os
import time

from evoskill.model.recording import Exchange
from evoskill.store.files import LocalFiles
from evoskill.store.recordings import Recordings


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
