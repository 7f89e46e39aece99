"""Leading steps that only navigate become one address, and remain as the fallback."""

import pytest

from evoskill import Library, Sandbox
from evoskill.runtime.skills.confirmed_shortcuts import LIFETIME
from tests.support.teaching import Lesson, click, scripted, stored_run, yes


def form(verb):
    return f"""<h1>New supplier</h1><label>Name <input id=n></label>
    <button onclick="post('{verb}', {{name: $('#n').value}})">Save</button>"""


PAGES = {
    "/": "<h1>Home</h1><a href=/suppliers>Suppliers</a>",
    "/suppliers": "<h1>Suppliers</h1><a href=/suppliers/north>Add supplier</a>",
    "/suppliers/north": form("north"),
    "/suppliers/south": form("south"),
}


def add(page, name):
    page.get_by_text("Suppliers").click()
    page.get_by_text("Add supplier").click()
    page.get_by_label("Name").fill(name)
    page.get_by_text("Save").click()


def learned(lesson, pages=PAGES):
    adding = lesson("Add the supplier {name}", dict(pages))
    site = adding.site
    sandbox = Sandbox(
        reset=site.reset,
        check=lambda task, page: site.writes == [("north", task.params)],
        tasks=[adding.task(name=name) for name in ("Acme", "Birch")],
    )
    (skill,) = adding.library.learn(sandbox, agent=scripted(add), approve=yes).skills
    adding.stored = adding.library._store.skills.get(skill.id)
    assert adding.stored.state == "active"
    return adding


def pages_opened(adding, name="Cole"):
    result = adding.replay(None, name=name)
    assert (result.status, adding.site.writes) == ("success", [("north", {"name": name})])
    return [r[4:] for r in adding.site.requests if r.startswith("GET") and "favicon" not in r]


BY_STEPS = ["/", "/suppliers", "/suppliers/north"]


def test_a_shortcut_is_proved_confirmed_by_a_live_run_and_then_taken(lesson, tmp_path):
    adding = learned(lesson)
    assert adding.stored.evidence.shortcut == "/suppliers/north"
    assert [pages_opened(adding), pages_opened(adding)] == [BY_STEPS, ["/suppliers/north"]]
    steps = stored_run(adding.library, adding.replay(None, name="Dunn")).steps
    assert [step.action.kind for step in steps] == ["navigate", "fill", "click"]

    with Library(tmp_path / "library", shortcuts=False) as plain:
        by_steps = Lesson(plain, adding.page, adding.site, adding.text)
        assert [pages_opened(by_steps), pages_opened(by_steps)] == [BY_STEPS, BY_STEPS]

    confirmed = adding.library._shortcuts
    later = confirmed.clock() + LIFETIME
    confirmed.clock = lambda: later
    assert [pages_opened(adding), pages_opened(adding)] == [BY_STEPS, ["/suppliers/north"]]

    # Another user's link leads elsewhere, and the first user's form would take the entry.
    adding.page.context.add_cookies([{"name": "user", "value": "bo", "url": adding.site.url}])
    adding.site.pages["/suppliers"] = PAGES["/suppliers"].replace("north", "south")
    for _ in range(2):
        assert adding.replay(None, name="Eng").status == "failed"
        assert "GET /suppliers/north" not in adding.site.requests
        assert adding.site.writes == []


def only_after_the_list(site, refusal):
    return lambda query: form("north") if "GET /suppliers" in site().requests else refusal


@pytest.mark.parametrize("refusal", [(404, {}, "Not found"), (302, {"Location": "/"}, "")])
def test_the_steps_are_taken_if_the_address_no_longer_serves(lesson, refusal):
    adding = learned(lesson)
    pages_opened(adding)
    adding.site.pages["/suppliers/north"] = only_after_the_list(lambda: adding.site, refusal)
    opened = pages_opened(adding)
    assert (opened[0], opened[-3:]) == ("/suppliers/north", BY_STEPS)


def test_a_page_that_rests_on_the_one_before_it_gets_no_shortcut(lesson):
    pages = PAGES | {
        "/suppliers": PAGES["/suppliers"] + "<script>sessionStorage.region = 'north'</script>",
        "/suppliers/north": form("' + (sessionStorage.region ?? 'north/none') + '"),
    }
    adding = learned(lesson, pages)
    assert adding.stored.evidence.shortcut == ""
    assert [pages_opened(adding), pages_opened(adding)] == [BY_STEPS, BY_STEPS]


def test_a_page_that_may_choose_a_context_is_not_skipped(lesson):
    pages = PAGES | {
        "/suppliers": PAGES["/suppliers"].replace("/suppliers/north", "/new"),
        "/new": form("north"),
    }
    assert learned(lesson, pages).stored.evidence.shortcut == "/suppliers"


def test_no_skill_is_learned_with_a_shortcuts_address_in_it(lesson):
    adding = learned(lesson)
    pages_opened(adding)
    adding.site.pages["/suppliers/north"] = form("north").replace("Save", "Create")
    hooks = {"approve": yes, "check": lambda task, page: bool(adding.site.writes)}
    result = adding.replay(lambda episode: click(episode, "text=Create"), hooks, name="Gus")
    assert (result.status, result.agent_calls) == ("success", 1)
    report = adding.library.learn()
    assert (report.skills, "began at a shortcut" in str(report)) == ([], True)
