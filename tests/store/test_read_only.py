import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from evoskill.errors import LibraryError
from evoskill.settings import Settings
from evoskill.store.sql.database import Snapshot
from evoskill.store.sql.engines import sqlite_uri
from evoskill.store.store import Store
from tests.store.samples import EVIDENCE, skill

ROOT = Path(__file__).parents[2]
LISTING = """
import sys
from evoskill import Library
from evoskill.cli.main import main
with Library(sys.argv[-1]) as library:
    print(*(skill.name for skill in library.skills()))
main()
"""


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def listed(folder):
    """By a process that may not write there, even if it is root's."""
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o500 if path.is_dir() else 0o400)
    bound = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] * (os.geteuid() == 0)
    command = [
        *bound,
        sys.executable,
        "-c",
        LISTING,
        "skills",
        "list",
        "--json",
        "--library",
        folder,
    ]
    before = contents(folder)
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert contents(folder) == before
    names, _, printed = done.stdout.partition("\n")
    assert all(name in printed for name in names.split())
    return names.split()


def test_a_released_library_is_listed_and_not_migrated(tmp_path):
    shutil.unpack_archive(ROOT / "tests/released/library-0007.zip", tmp_path / "old")
    assert listed(next(tmp_path.rglob("library.db")).parent)


def test_what_its_owner_has_just_written_is_listed_too(tmp_path):
    with closing(Store(Settings(library=str(tmp_path / "live")))) as owner:
        owner.skills.add(skill(), EVIDENCE, "active")
        # Reading the files here would release this process's locks on them.
        subprocess.run(["cp", "-r", owner.folder, tmp_path / "copy"], check=True)
    assert (tmp_path / "copy/library.db-wal").stat().st_size
    assert listed(tmp_path / "copy") == ["add-supplier"]


def test_a_write_to_the_copy_is_refused_rather_than_lost(tmp_path):
    with closing(Store(Settings(library=str(tmp_path)))) as store:
        url = store.location.url
    with (
        closing(Snapshot(url)) as copy,
        pytest.raises(LibraryError, match="readonly"),
        copy.connection(writing=True) as connection,
    ):
        connection.exec_driver_sql("DELETE FROM library_epoch")


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (r"\\server\share\a b\library.db", "file:////server/share/a%20b/library.db?mode=rw"),
        (r"C:\100% #1\library.db", "file:///C:/100%25%20%231/library.db?mode=rw"),
    ],
)
def test_a_windows_path_has_a_uri_with_no_authority(path, uri):
    assert sqlite_uri(PureWindowsPath(path), "mode=rw") == uri


def test_sqlite_opens_the_uri_of_a_network_path(tmp_path):
    (tmp_path / "library.db").touch()
    uri = sqlite_uri(PureWindowsPath(f"/{tmp_path}/library.db"), "mode=rw")
    with closing(sqlite3.connect(uri, uri=True)) as database:
        assert uri.startswith("file:////") and database.execute("PRAGMA user_version").fetchone()
