"""What one task has taught carries over to tasks that were never practised."""

from evoskill import Sandbox, Task
from tests.support.teaching import click, scripted, yes

NAMES = ("Ada Park", "Bo Lind", "Cy Dunn", "Di Fox", "Ed Ray", "Flo Orr")


def listing(verb):
    def show(query):
        at = int(query.get("page", 0))
        rows = "".join(
            f"<tr><td>{name}<td>Oslo<td><button onclick=\"post('{verb}', '{name}')\">{verb}</button>"
            for name in NAMES[3 * at : 3 * at + 3]
        )
        on = "" if at else f"<a href='/{verb}?page=1'>Next</a>"
        return f"<h1>To {verb}</h1><table><tr><th>Name<th>City<th>Actions{rows}</table>{on}"

    return show


def never_pages(episode):
    """Takes the record's row if that is in view, and else the first."""
    verb, name = episode.task.text.split()[0], episode.task.params["name"]
    own = f"tr:has-text('{name}') button"
    selector = own if episode.page.locator(own).count() else "button >> nth=0"
    click(episode, selector, intent=f'{verb} in the row of "{name}"')


def test_a_proved_lesson_is_lifted_gated_on_another_task_and_mends_a_third(library, page, serve):
    site = serve({f"/{verb}": listing(verb) for verb in ("Flag", "Star", "Pin")})

    def task(verb, name):
        return Task(f"{verb} {name}", site.url + verb, {"name": name})

    def check(task, page):
        return site.writes == [(task.text.split()[0], task.params["name"])]

    def run(verb, name):
        site.reset()
        return library.wrap(never_pages, check=check, approve=yes).run(task(verb, name), page=page)

    assert [run("Star", "Bo Lind").status, run("Flag", "Ed Ray").status] == ["success", "failed"]
    tasks = [task("Flag", "Di Fox"), task("Star", "Cy Dunn")]
    library.learn(
        Sandbox(reset=site.reset, check=check, tasks=tasks), agent=never_pages, approve=yes
    )
    (lifted,) = [s for s in library._store.skills.select(states=["active"]) if s.skill.is_lifted]
    assert lifted.name == "any-task-other-record"
    result = run("Pin", "Flo Orr")
    assert (result.status, result.skills) == ("success", [lifted.id])


def test_another_skills_route_is_a_hint_and_a_part(lesson):
    pages = {
        "/": "<h1>Home</h1><a href=/suppliers>Suppliers</a>",
        "/suppliers": """<h1>All suppliers</h1><label>Name <input id=n></label>
        <button onclick="post('add', $('#n').value)">Add</button>
        <button id=x onclick="post('export')">Export</button>""",
    }

    def add(page, name):
        page.get_by_text("Suppliers").click()
        page.get_by_label("Name").fill(name)
        page.get_by_text("Add").click()

    adding, seen = lesson("Add the supplier {name}", pages), []
    adding.teach_by(scripted(add), name="Acme")

    def agent(episode):
        seen.extend([episode.hints, episode.use_skill("go-to-all-suppliers").status])
        click(episode, "#x")

    adding.text = "Export the list of suppliers"
    result = adding.replay(agent)
    assert adding.site.writes == [("export", {})], seen
    assert ('click link "Suppliers"' in seen[0], seen[1], result.skills) == (True, "done", [])
