"""Two people bring a broken skill back into service, with no sandbox and no terminal."""

import re

from playwright.sync_api import expect

from evoskill import Library, Task
from tests.support.teaching import scripted

FORM = """<h1>New supplier</h1><label>Name <input id=n></label>
<button onclick="post('add', {name: n.value})">Save</button>"""
COMMAND = re.compile("evoskill (learn|runs|review|skills)|sandbox")


def follow(tab, name):
    tab.get_by_role("link", name=name).first.click()


def press(tab, name):
    tab.get_by_role("button", name=name).first.dblclick()


def says(tab, text):
    expect(tab.locator("main")).to_contain_text(text, timeout=60_000)
    assert not COMMAND.search(tab.text_content("main"))


def test_two_reviewers_mend_a_skill_and_end_its_trial(postgres_url, start, serve, page, browser):
    site, settings = serve({"/": FORM}), {"encoder": "lexical", "patience": 1}

    def run(name, agent=None):
        site.reset()
        task = Task(f"Add the supplier {name}", site.url, {"name": name})
        return library.wrap(agent).run(task, page=page)

    def add(page, name):
        page.get_by_label("Name").fill(name)
        page.get_by_role("button").click()

    with Library(postgres_url, **settings) as library, browser.new_context() as context:
        run("Ada Park", scripted(add)).mark(True)
        library.learn()
        site.pages["/"] = FORM.replace("Save", "Save supplier now")
        assert (run("Bo Lind").status, site.writes) == ("failed", [])

        ann, ben = context.new_page(), context.new_page()
        for tab, name in ((ann, "Ann"), (ben, "Ben")):
            tab.goto(start(library=postgres_url, reviewer=name, **settings).url)
            follow(tab.locator(".ailing"), "Mend")
            follow(tab.locator(".stop"), "Pick another target")
            follow(tab.locator(".picker"), "Save supplier now")
        press(ann, "Keep this mend")
        says(ann, "Version 2 waits to be validated")
        press(ben, "Keep this mend")
        says(ben, "Ann has just done that")
        press(ann, "Learn now")
        says(ann, "Not in service yet: add-supplier")

        assert (run("Cy Dunn").status, site.writes) == ("needs_approval", [])
        follow(ben, "Review")
        follow(ben, "Send POST /api/add")
        press(ben, "Approve once")
        says(ben, "Approved once")
        tried = run("Cy Dunn")
        assert site.writes == [("add", {"name": "Cy Dunn"})]

        follow(ben, "Runs")
        says(ben, "Cy Dunn")
        ben.locator(f"a[href*='{tried.run_id}']").first.click()
        press(ben, "Yes, it worked")
        says(ben, "The run is marked success")
        follow(ben, "Overview")
        follow(ben, "1 skill on trial")
        press(ben, "Learn now")
        says(ben, "add-supplier active")

        assert run("Di Moss").status == "success"
        assert site.writes == [("add", {"name": "Di Moss"})]
        follow(ann, "Changes")
        for name in ("Ann", "Ben"):
            says(ann, f"{name}, ")
