"""Makes library-0007.zip. It is run once, with the package of commit 805a405 first on the path.

PYTHONPATH=RELEASED_CHECKOUT:. python -P tests/released/make_library.py
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from evoskill import Library
from evoskill.settings import Settings
from evoskill.surfaces.browser.launch import launch
from tests.released.desk import Desk, by_hand, through_act


def fill(folder, browser):
    def cli(*args):
        command = [sys.executable, "-P", "-m", "evoskill", "--library", folder, *args]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def answer(verb, *how):
        waiting = json.loads(cli("review", "list", "--json"))
        cli("review", verb, next(r["id"] for r in waiting if r["state"] == "waiting"), *how)

    def crashing(*_):
        raise RuntimeError("boom")

    def with_an_unasked_message(episode):
        episode.page.evaluate("$('button').textContent = 'Send email'")
        by_hand(episode)

    desk = Desk()
    with Library(folder) as library:

        def run(*args, **hooks):
            return desk.run(browser, library, *args, **hooks)

        for verb in ("add", "remove", "invite"):
            run(verb, "Ada Park", by_hand, approve=lambda request: True).mark(True)
        run("tag", "Ada Park", with_an_unasked_message).mark(True)
        library.learn(approve=lambda request: True)
        cli("skills", "retire", "invite")
        run("pay", "Ada Park", by_hand).mark(True)
        library.learn()
        answer("reject")
        for verb, agent in (("remove", None), ("purge", through_act)):
            assert run(verb, "Bo Chen", agent).status == "needs_approval"
            answer("approve", "--standing")
        assert run("add", "Lost Reply").status == "unknown"
        run("greet", "Ada Park", crashing)
        run("note", "Ada Park", by_hand, check=crashing)
        run("greet", "Bo Chen", crashing).mark(False)
        run("enrol", "Ada Park", by_hand).mark(True)
    groups = ("runs", "review", "skills")
    listed = {group: json.loads(cli(group, "list", "--json")) for group in groups}
    (folder / "as-listed-then.json").write_text(json.dumps(listed, indent=1))
    shutil.rmtree(folder / "index")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        fill(Path(scratch), launch(playwright, Settings()))
        shutil.make_archive(str(Path(__file__).with_name("library-0007")), "zip", scratch)
