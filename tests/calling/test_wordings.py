"""Tasks in free words: the matcher, and the aliases that passing runs leave."""

# ruff: noqa: F811
import json

import pytest

from evoskill import Library, Task
from evoskill.model.alias import Alias
from evoskill.runtime.lifecycle import review
from tests.support.claude_server import reply, text
from tests.support.models import models  # noqa: F401
from tests.support.openai_server import completion
from tests.support.suppliers import TEXT, add_supplier, added, form
from tests.support.teaching import Lesson, scripted

FREE = "We buy from {} now, over in Asia. Credit up to {}"


def free(site, name="Birch", limit=20):
    return Task(FREE.format(name, limit), site.url)


def use(library, matcher):
    library._settings = library._settings.model_copy(update={"matcher": matcher})


def answer(skill, asked=(), done=(), **values):
    values = [{"name": name, "value": value} for name, value in values.items()]
    return json.dumps({"skill": skill, "asked_but_not_done": asked, "done_but_not_asked": done, "values": values})  # fmt: skip


@pytest.mark.parametrize("provider", ["claude", "openai"])
def test_a_model_is_asked_once_for_each_wording(provider, models, taught, library, page):
    server, site, agent = getattr(models, provider), taught.site, library.wrap(None)
    use(library, provider)
    birch = {"name": "Birch", "region": "Asia", "limit": "20"}
    says = completion if provider == "openai" else lambda said: reply(text(said))
    server.play(*(says(answer(taught.name, more, **birch)) for more in (["a welcome mail"], [])))
    declined = agent.run(Task(f"{free(site).text}. Send them a welcome mail", site.url), page=page)
    assert (declined.code, "a welcome mail" in declined.reason, site.writes) == ("no_skill", True, [])  # fmt: skip

    first = agent.run(free(site), page=page)
    assert (first.status, first.usage.input_tokens > 0) == ("success", True)
    second = agent.run(free(site, "Cedar", 35), page=page)
    assert (second.status, len(server.requests), len(library.skills())) == ("success", 2, 1)
    assert site.writes == [added("Birch"), added("Cedar", limit="35")]


def test_a_matchers_word_is_checked(taught, library, page, serve):
    site, birch = taught.site, {"name": "Birch", "region": "Asia", "limit": 20}
    for wording, said, why in [
        (FREE, (taught.name, {**birch, "name": "Birch Ltd"}), "is not in the task"),
        (FREE, (taught.name, {**birch, "region": "Orient"}), "is one of"),
        (FREE, (taught.name, {"name": "Birch"}), "needs a value"),
        (FREE + ", due in 30 days", (taught.name, birch), 'no use for "30"'),
        (FREE + ', contact "Bo"', (taught.name, birch), 'no use for "Bo"'),
        (FREE + " unless they are listed", (taught.name, birch), "does not evaluate"),
        (FREE, ("delete-all", {}), "was not on its list"),
        (FREE, "yes", "a matcher returns"),
        (FREE, None, "chose none"),
    ]:
        use(library, lambda task, skills, said=said: said)
        result = library.wrap(None).run(Task(wording.format("Birch", 20), site.url), page=page)
        assert (result.code, why in result.reason) == ("no_skill", True), result.reason

    use(library, lambda task, skills: (taught.name, birch))
    site.pages = {"/": form().replace("New supplier", "New customer")}
    assert library.wrap(None).run(free(site), page=page).code == "no_skill"
    assert site.writes == []


def test_a_costly_skill_asks_until_its_wording_is_proved(lesson, library, page):
    taught = lesson(TEXT, {"/": form(button="Submit")})
    taught.teach(add_supplier, name="Acme", region="Europe", limit=500)
    site, asked = taught.site, []
    use(library, lambda task, skills: (skills[0].name, {"name": "Birch", "region": "Asia", "limit": 20}))  # fmt: skip
    waiting = library.wrap(None).run(free(site), page=page)
    assert (waiting.code, waiting.safe_to_retry, site.writes) == ("needs_approval", True, [])

    agent = library.wrap(None, approve=lambda request: not asked.append(request))
    first = agent.run(free(site), page=page)
    assert agent.run(free(site, "Cedar"), page=page).status == first.status == "success"
    assert [request.values["name"] for request in asked] == ["Birch"]

    first.mark(False)
    use(library, None)
    assert agent.run(free(site, "Elm"), page=page).code == "no_skill"
    assert site.writes == [added("Birch"), added("Cedar")]


def test_an_option_that_the_words_only_mean_stays_with_them(taught, library, page):
    site, said = taught.site, "Take on the Asian firm {} with credit {}"
    use(library, lambda task, skills: (taught.name, {"name": "Birch", "region": "Asia", "limit": 20}))  # fmt: skip
    library.wrap(None).run(Task(said.format("Birch", 20), site.url), page=page)
    use(library, None)
    library.wrap(None).run(Task(said.format("Cedar", 20), site.url), page=page)
    library.wrap(None).run(Task(said.format("Elm", 20).replace("Asian", "African"), site.url), page=page)  # fmt: skip
    assert site.writes == [added("Birch"), added("Cedar")]


@pytest.mark.parametrize("does_more", [False, True])
def test_one_use_of_a_skill_makes_an_alias(does_more, taught, library, page):
    def agent(episode):
        episode.use_skill(taught.name, {"name": "Birch", "region": "Asia", "limit": 20})
        if does_more:
            episode.act({"kind": "reload"})

    library.wrap(agent).run(free(taught.site), page=page).mark(True)
    result = library.wrap(None).run(free(taught.site, "Cedar"), page=page)
    assert result.code == ("no_skill" if does_more else "passed")
    assert taught.site.writes[1:] == [added("Cedar")] * (not does_more)


def test_an_agent_that_takes_the_same_steps_makes_an_alias(tmp_path, page, serve):
    site = serve({"/": form()})
    with Library(tmp_path) as library:
        Lesson(library, page, site, TEXT).teach(add_supplier, name="Acme", region="Europe", limit=5)
        agent = scripted(lambda page: add_supplier(page, "Birch", "Asia", 20))
        library.wrap(agent).run(free(site), page=page).mark(True)
        report = library.learn()
        assert ("also answers to" in str(report), len(library.skills())) == (True, 1), str(report)
        served = library.wrap(None).run(free(site, "Cedar"), page=page)
        assert served.status == "success", str(report)
    assert site.writes == [added("Birch"), added("Cedar")]


def test_a_standing_approval_does_not_cover_a_matchers_choice(lesson, library, page):
    taught = lesson(TEXT, {"/": form(button="Pay")})
    taught.teach(add_supplier, name="Acme", region="Europe", limit=500)
    site, agent, approvals = taught.site, library.wrap(None), library._store.approvals
    birch = {"name": "Birch", "region": "Asia", "limit": 20}
    agent.call(taught.stored.name, birch, page=page)
    review.decide(library._store, approvals.listing("waiting")[0].request.id, "standing")
    assert agent.call(taught.stored.name, birch, page=page).status == "success"

    use(library, lambda task, skills: (skills[0].name, {**birch, "name": "Cedar"}))
    assert agent.run(free(site, "Cedar"), page=page).code == "needs_approval"
    assert site.writes == [added("Birch")]
    review.decide(library._store, approvals.listing("waiting")[0].request.id, "approved")
    assert agent.run(free(site, "Cedar"), page=page).status == "success"


@pytest.mark.parametrize("answer", ["Ada", "yes"])
def test_an_agent_that_changes_what_was_read_makes_no_alias(answer, lesson, library, page):
    taught = lesson("Who owns the lathe?", {"/": "<h1>Lathe</h1><dl><dt>Owner<dd>Ada</dl>"})
    taught.teach_by(lambda episode: episode.finish(True, outputs={"owner": "Ada"}))

    def agent(episode):
        assert episode.use_skill(taught.stored.name, {}).ok
        episode.finish(True, outputs={"owner": answer})

    library.wrap(agent).run(Task("Look into that machine", taught.site.url), page=page).mark(True)
    assert bool(library._store.aliases.of([taught.stored.id])) == (answer == "Ada")


def test_a_task_that_two_aliases_read_differently_is_not_served(taught, library, page):
    examples = {"name": "Birch Timber", "limit": "20"}
    for wording, region in (("Give {limit} to {name}", "Europe"), ("Give {limit} to {name} Asia", "Asia")):  # fmt: skip
        alias = Alias(skill=taught.stored.id, wording=wording, source="matcher", examples=examples)
        library._store.aliases.add(alias.but(fixed={"region": region}))
    for said in ("Give 20 to Elm Asia", "Give 20 to Elm"):
        library.wrap(None).run(Task(said, taught.site.url), page=page)
    assert taught.site.writes == [added("Elm", "eu")]
