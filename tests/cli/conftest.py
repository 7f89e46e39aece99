import io
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pytest

from evoskill.cli.main import main
from evoskill.settings import Settings
from evoskill.store.store import Store


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def text(self):
        """Standard output, wherever its lines were broken."""
        return " ".join(self.out.split())

    @property
    def error(self):
        assert self.status == 2
        assert self.err.startswith("error: ")
        assert self.err.count("\n") == 1
        return self.err


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs `evoskill` in this process, with `typed` as its input."""
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*args, typed=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        # On a thread of its own, since this one may hold the Playwright of other tests.
        with ThreadPoolExecutor(1) as pool:
            status = pool.submit(main, [str(arg) for arg in args]).result()
        return Outcome(status, *capsys.readouterr())

    yield run
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(os.fspath(tmp_path)):
            del sys.modules[name]


@pytest.fixture
def store():
    """The default library."""
    with closing(Store(Settings())) as opened:
        yield opened


@pytest.fixture
def documented():
    """Asserts that docs/cli.md names every key of some JSON output."""
    manual = (Path(__file__).parents[2] / "docs/cli.md").read_text(encoding="utf-8")
    section = manual.partition("\n## JSON")[2]
    named_by_users = ("params", "outputs", "fields", "values", "input_schema")

    def check(data):
        if isinstance(data, list):
            return [check(item) for item in data]
        for key, value in data.items() if isinstance(data, dict) else ():
            assert f"`{key}`" in section
            if key not in named_by_users:
                check(value)
        return data

    return check
