"""A night's work from the command line: sessions end, the process is killed, the browser crashes."""

import os
import random
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest

from evoskill import Library, Task
from evoskill.runtime.lifecycle import verdicts
from evoskill.settings import Settings
from evoskill.store.store import Store
from tests.support.portal import PASSWORD, SEED, Portal, clerk
from tests.support.teaching import yes

pytestmark = [pytest.mark.heavy, pytest.mark.long]
ROWS, SEEDED = int(os.environ.get("SOAK_ROWS", "40")), int(os.environ.get("SOAK_SEED", "1"))
PERIOD = 10
WORKFLOW = """
name: suppliers
url: URL
secrets: [user, password, code]
steps:
  - csv: rows.csv
    steps:
      - skill: add-supplier
        with: {name: "{row.name}"}
"""


@pytest.fixture
def portal():
    site = Portal(lasts=ROWS // 7, period=PERIOD)
    yield site
    site.stop()


class Night:
    """Runs the workflow, and does to it what is planned for each row."""

    def __init__(self, portal, plan):
        self.portal, self.plan, self.process, self.done = portal, plan, None, []
        self.struck = []
        portal.on_row = self.on_row

    def run(self, *arguments):
        environment = os.environ | {
            "EVOSKILL_SECRET_USER": "clerk-ann", "EVOSKILL_SECRET_PASSWORD": PASSWORD,
            "EVOSKILL_SECRET_CODE_TOTP": f"otpauth://totp/ann?secret={SEED}&period={PERIOD}",
            "EVOSKILL_REQUESTS_PER_MINUTE": "100000",
        }  # fmt: skip
        command = [sys.executable, "-m", "evoskill", "workflow", *arguments]
        self.process = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL)
        while self.process.poll() is None:
            time.sleep(0.01)
            if self.done and (event := self.done[-1]).get("at", 1e99) < time.monotonic():
                del event["at"]
                self.strike(event["what"])
        return self.process.returncode

    def on_row(self, name):
        if event := self.plan.pop(name, None):
            what, delay = event
            self.done.append({"what": what} | ({"at": time.monotonic() + delay} if delay else {}))
            if not delay:  # the row is stored, and its reply has yet to leave
                self.strike(what)

    def strike(self, what):
        family = self.process.children(recursive=True)
        browsers = [child for child in family if "chrom" in child.name().lower()]
        self.struck.append((what, bool(browsers)))
        for victim in browsers if what == "crash" else [self.process, *family]:
            with suppress(psutil.NoSuchProcess):
                victim.kill()


def test_each_row_is_stored_once(portal, tmp_path):
    names, chance = [f"Firm {n:04}" for n in range(ROWS)], random.Random(SEEDED)
    (tmp_path / "rows.csv").write_text("\n".join(["name", *names]), "utf-8")
    (tmp_path / "night.yaml").write_text(WORKFLOW.replace("URL", portal.url), "utf-8")
    with Library() as library:
        secrets = {"user": "clerk-ann", "password": PASSWORD, "code": portal.issue}
        task = Task("Add the supplier Acme", portal.url, {"name": "Acme"}, secrets)
        library.wrap(clerk).run(task).mark(True)
        assert [skill.state for skill in library.learn(approve=yes).skills] == ["active"]

    events = [
        ("kill", 0),
        *((what, chance.uniform(0.05, 0.8)) for what in ("kill", "crash", "kill")),
    ]
    night = Night(portal, {names[ROWS * n // 5]: event for n, event in enumerate(events, 1)})
    began, asked, resumed, status = time.monotonic(), 0, 0, night.run("run", "night.yaml")
    with closing(Store(Settings())) as store:
        while status and (resumed := resumed + 1) <= 2 * len(events):
            [run] = store.workflows.summaries(2)
            step, decision = store.workflows.get(run.id).steps[-1], []
            if status > 0 and not step.repeatable:  # a person looks in the application
                is_there = any(name in step.what for _, name in portal.rows[1:])
                verdicts.mark(store, step.run_id, is_there, None, None)
                asked, decision = asked + 1, [] if is_there else ["--retry"]
            status = night.run("resume", run.id, *decision)
    assert (status, night.struck) == (0, [(what, True) for what, _ in events])
    assert [name for _, name in portal.rows[1:]] == names
    assert 1 <= asked <= len(events)
    assert len(portal.logins) <= 2 + ROWS // portal.lasts + len(events)
    print(
        f"{ROWS} rows in {time.monotonic() - began:.0f} s, {len(portal.logins) - 1} log-ins, {asked} questions"
    )
