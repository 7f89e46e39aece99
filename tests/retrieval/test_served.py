import pytest

from evoskill import Task
from tests.support.teaching import yes

FORM = """<h1>{heading}</h1><form method=post action=/api/save><label>Name <input name=name></label>
<button>Save</button></form>"""


def fill_in(page, name):
    page.fill("input", name)
    page.click("button")


@pytest.mark.parametrize(
    ("wording", "reworded", "near"),
    [
        (
            "Add the supplier {name}",
            "Create a new vendor called Li Wen",
            'Never add a vendor "Li Wen"',
        ),
        ("添加供应商“{name}”", "请新建一个名为“Li Wen”的供应商", "如何添加供应商“Li Wen”？"),
    ],
)
def test_in_a_browser_only_the_reworded_task_writes(lesson, library, page, wording, reworded, near):
    pages = {"/": FORM.format(heading="Suppliers"), "/twin": FORM.format(heading="Customers")}
    site = lesson(wording, pages).teach(fill_in, name="Ada Park").site
    offers = []
    agent = library.wrap(
        lambda episode: offers.append(len(episode.skills)),
        check=lambda task, page: bool(site.writes),
        approve=yes,
    )
    agent.run(Task(near, site.url), page=page)
    agent.run(Task(reworded, site.url.rstrip("/") + "/twin"), page=page)
    assert (site.writes, offers) == ([], [1, 1])
    result = agent.run(Task(reworded, site.url), page=page)
    assert (result.status, offers) == ("success", [1, 1])
    assert site.writes == [("save", {"name": "Li Wen"})]
