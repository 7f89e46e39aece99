"""The demo's admin in Django's own translations: from a failed run to a skill."""

import pytest

from evoskill import Sandbox, Task
from evoskill.demo.shop import Shop
from tests.support.teaching import click

WORDED = {
    "de": ("{} als Kategorie anlegen", ("Gartenmöbel", "Spielzeug", "Küchengeräte"), "kategorie-anlegen"),
    "ja": ("{}をカテゴリに追加して", ("園芸用品", "文房具", "台所用品"), "カテゴリに追加して"),
}  # fmt: skip


@pytest.fixture(params=WORDED)
def shop(request):
    with Shop(request.param) as shop:
        shop.wording, shop.names, shop.skill = WORDED[request.param]
        yield shop


@pytest.mark.long
def test_a_failure_becomes_a_skill(shop, page, library):
    def task(name):
        return Task(shop.wording.format(name), f"{shop.url}shop/category/")

    def name_in(task):
        return next(name for name in shop.names if name in task.text)

    def hasty(episode):
        """Of the links that read "Add", it takes that of the groups."""
        episode.page.set_default_timeout(2000)  # a wrong repair leaves it on a page with no form
        if "/add/" not in episode.page.url:
            click(episode, "a.addlink[href*=group]")
        click(episode, "#id_name")
        episode.act({"kind": "type", "text": name_in(episode.task)})
        click(episode, "[name=_save]")

    def is_added(task, _=None):
        return [(table, now["name"]) for table, _, now in shop.changes()] == [
            ("category", name_in(task))
        ]

    state = shop.storage_state()
    page.context.add_cookies(state["cookies"])
    first = library.wrap(hasty, check=is_added).run(task(shop.names[0]), page=page)
    assert (first.status, shop.changes()[0][0]) == ("failed", "auth_group")

    sandbox = Sandbox(
        reset=shop.reset, check=is_added, context={"storage_state": state},
        tasks=[task(name) for name in shop.names[:2]],
    )  # fmt: skip
    report = library.learn(sandbox, agent=hasty)
    learned = [(s.name, s.state) for s in report.admitted if s.kind == "composite"]
    assert learned == [(shop.skill, "active")], str(report)

    shop.reset()
    served = library.wrap(None).run(task(shop.names[2]), page=page)
    assert (served.status, served.agent_calls) == ("success", 0), served.reason
    assert is_added(task(shop.names[2]))


def test_a_delete_asks_first(shop, page, library):
    def agent(episode):
        click(episode, "a.deletelink")
        click(episode, "#content [type=submit]")

    page.context.add_cookies(shop.storage_state()["cookies"])
    result = library.wrap(agent).run(Task("1", f"{shop.url}shop/coupon/1/change/"), page=page)
    assert (result.status, shop.changes()) == ("needs_approval", [])
