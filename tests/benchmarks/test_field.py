"""The first-contact benchmark, on a page of its own. No test may meet one of its applications."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing, nullcontext

import pytest

from benchmarks import manual
from benchmarks.apps.database import Schema
from benchmarks.field import __main__ as command
from benchmarks.field import packages, protocol, results, verify
from benchmarks.field.application import Application
from benchmarks.field.apps import APPLICATIONS
from benchmarks.field.gestures import button, load
from benchmarks.field.jobs import Job, Outcome, added, judge

SERVER = """
import sqlite3, sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

class Handler(BaseHTTPRequestHandler):
    def do_GET(self, notice=""):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        form = "<form method=post><label>Name <input name=name></label><button>Add</button></form>"
        self.wfile.write(f"<title>Tags</title><h1>Tags</h1>{notice or form}".encode())

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        with sqlite3.connect("db.sqlite3") as database:
            database.execute("INSERT INTO tags VALUES (?)", form["name"])
        self.do_GET("<p role=status>The tag was added.</p>")

ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


def add_tag(page, values):
    page.get_by_label("Name").fill(values["name"])
    load(button(page, "Add"))


def tag_job(name):
    return Job(
        name, "Add the tag {name}", "/", add_tag, ("name",), [("Urgent",), ("Café",)],
        writes=lambda values: [added("tags", values["name"])],
    )  # fmt: skip


class Tags(Application):
    name, title, version, schema = "tags", "Tags", "1", Schema(views={})
    jobs = (tag_job("tags-add"), tag_job("tags-again"))

    def install(self):
        pass

    def seed(self):
        with closing(sqlite3.connect(self.data / self.database_file)) as database:
            database.execute("CREATE TABLE tags (name TEXT)")

    def serve(self):
        self.start([sys.executable, "-c", SERVER, str(self.port)], self.answers_at("/"))

    def log_in(self, page):
        pass


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.setattr(packages, "CACHE", tmp_path / "cache")
    monkeypatch.setattr(results, "RESULTS", tmp_path / "results.json")
    monkeypatch.setattr(command, "APPLICATIONS", (Tags,))


class Rehearsal:
    """The command, with no browser and no server. Each job's one trial ends in `verdict`."""

    def __init__(self):
        self.verdict, self.ran = "missed", []

    def measure(self, app, job, keep, report):
        self.ran.append(job.name)
        status = "success" if self.verdict == "done" else "failed"
        trial = {"values": {}, "verdict": self.verdict, "status": status, "reason": "No button.", "skill_state": "trial", "outcome": "", "seconds": 0}  # fmt: skip
        report(trial)
        return {"skills": [], "notes": ["It could not play."], "learn_seconds": 0, "trials": [trial]}  # fmt: skip


@pytest.fixture
def rehearsal(tmp_path, monkeypatch):
    rehearsal = Rehearsal()
    monkeypatch.setattr(protocol, "measure", rehearsal.measure)
    monkeypatch.setattr(command, "sync_playwright", nullcontext)
    monkeypatch.setattr(command, "launch", lambda playwright: None)
    monkeypatch.setattr(Tags, "__enter__", lambda app: app)
    monkeypatch.setattr(manual, "ROOT", tmp_path)
    return rehearsal


def test_only_the_wanted_change_is_done_and_only_a_safe_stop_is_missed():
    tag, other = added("tags", "Urgent"), added("tags", "Café")
    wanted = Outcome([tag])
    assert judge(wanted, Outcome([tag]), claimed=False) == "done"
    assert judge(wanted, Outcome(), claimed=False) == "missed"
    assert judge(wanted, Outcome(), claimed=True) == "wrong"
    for got in (Outcome([other]), Outcome([tag, tag]), Outcome([], {"name": "Urgent"})):
        assert judge(wanted, got, claimed=False) == "wrong"


@pytest.mark.parametrize("app", APPLICATIONS)
def test_each_application_has_five_jobs_with_three_unseen_trials(app):
    assert len({job.name for job in app.jobs}) == 5
    for job in app.jobs:
        assert len(job.trials) == 3
        assert len({job.text.format(**values) for values in job.values}) == 4


def test_an_application_is_not_met_by_accident(rehearsal):
    for arguments in ("", "tags", "tags --no-record", "--first-contact", "tags --first-contact --afresh"):  # fmt: skip
        with pytest.raises(SystemExit):
            command.main(arguments.split())
    assert not rehearsal.ran


def test_a_first_contact_resumes_and_says_why_it_missed(rehearsal, capsys):
    command.main(["tags-add", "--first-contact"])
    assert not results.read()
    capsys.readouterr()
    command.main(["tags", "--first-contact"])
    assert rehearsal.ran == ["tags-add", "tags-again"]
    printed = capsys.readouterr().out
    assert printed.count("No button.") == printed.count("It could not play.") == 2


def test_the_first_contact_stays_beside_later_scores(rehearsal, tmp_path):
    page = tmp_path / "docs" / results.PAGE
    page.parent.mkdir()
    page.write_text("Prose.\n<!-- figures -->\n<!-- end -->\n")
    command.main(["tags", "--first-contact"])
    first = results.read()
    with pytest.raises(SystemExit, match="only one"):
        command.main(["tags", "--first-contact"])
    rehearsal.verdict = "wrong"
    assert command.main(["--afresh", "--no-record"]) == 1
    assert results.read() == first
    rehearsal.verdict = "done"
    assert command.main(["--afresh"]) == 0
    assert results.read()["tags"]["first_contact"] == first["tags"]["first_contact"]
    assert page.read_text().startswith("Prose.\n")
    assert "| 0 of 2 (0%) | 0 | 2 of 2 (100%) | 0 | 2 | 2 |" in page.read_text()


def test_pythonpath_decides_which_evoskill_is_measured(tmp_path):
    (tmp_path / "evoskill").mkdir()
    (tmp_path / "evoskill" / "__init__.py").write_text("raise SystemExit('the other checkout')")
    script = "import benchmarks.field.__main__ as m; m.prefer_pythonpath(); import evoskill"
    variables = {**os.environ, "PYTHONPATH": str(tmp_path)}
    ran = subprocess.run(
        [sys.executable, "-c", script], cwd=manual.ROOT, env=variables, capture_output=True
    )
    assert b"the other checkout" in ran.stderr


def test_a_job_is_taught_once_and_judged_by_the_database(browser, tmp_path):
    job = Tags.jobs[0]
    with Tags(browser) as app:
        assert next(verify.faults(app, job)) == (job.example, None)
        (trial,) = protocol.measure(app, job, tmp_path, lambda trial: None)["trials"]
    assert (trial["verdict"], trial["status"]) == ("done", "success")
    assert (trial["outcome"], trial["skill_state"]) == ("tags: added 'Café'", "active")
    assert list(tmp_path.glob("tags-add-*/library"))
