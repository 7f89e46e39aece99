"""The application on which the released library was made.

It is reached through a proxy, so that its origin, which approvals hash, is the same every time.
"""

from urllib.parse import urlsplit

from evoskill import Task
from tests.support.site import Site

ORIGIN = "http://desk.test"


def form(verb, button):
    return f"""<h1>{verb.title()} desk</h1><label>Name <input id=who></label>
    <button onclick="post('{verb}', {{name: $('#who').value}})">{button}</button>"""


BUTTONS = {
    "add": "Save", "remove": "Delete", "pay": "Pay", "invite": "Save", "enrol": "Save",
    "greet": "Save", "tag": "Save", "note": "Save", "purge": "Go",
}  # fmt: skip


class Desk(Site):
    def __init__(self):
        super().__init__({f"/{verb}": form(verb, button) for verb, button in BUTTONS.items()})
        self.on_post = self._store

    def _store(self, url, data):
        self.writes.append((urlsplit(url).path.removeprefix("/api/"), data["name"]))
        return (504, {}, "") if data["name"] == "Lost Reply" else None

    def run(self, browser, library, verb, name, agent=None, **hooks):
        self.reset()
        task = Task(f"{verb.title()} {name}", f"{ORIGIN}/{verb}", {"name": name})
        with browser.new_context(proxy={"server": self.url}) as context:
            return library.wrap(agent, **hooks).run(task, page=context.new_page())


def by_hand(episode):
    episode.page.get_by_label("Name").fill(episode.task.params["name"])
    episode.page.get_by_role("button").click()
    episode.page.wait_for_timeout(200)


def through_act(episode):
    field, button = (e for e in episode.observe().elements if e.is_control)
    episode.act({"kind": "fill", "ref": field.ref, "text": episode.task.params["name"]})
    episode.act({"kind": "click", "ref": button.ref})
