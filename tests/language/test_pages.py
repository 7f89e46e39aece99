"""Pages in other languages, a user's own words, and the signs that need none."""

import logging

import pytest

from evoskill import EvoskillError, Library, Task
from evoskill.language import wording
from tests.support.teaching import click, stored_run

ROW = """<script>document.documentElement.lang = '%s'</script><h1>Kontakte</h1>
<button onclick="%s post('act', {name: 'Ada'})">%s</button>"""


def press(episode):
    click(episode, "button", dialog="accept")


@pytest.mark.parametrize(
    ("language", "question", "label", "asks"),
    [
        ("de", "", "Löschen", True),
        ("en", "", "削除", True),
        ("de", "", "Speichern", False),
        ("de", "confirm('Endgültig löschen?') &&", "Los", True),
        ("de", "confirm('Jetzt speichern?') &&", "Los", False),
        ("fi", "confirm('Oletko varma?') &&", "Poista", True),
        ("fi", "", "Tallenna", False),
    ],
)
def test_an_agent_is_asked_before_harm(library, page, serve, language, question, label, asks):
    site = serve({"/": ROW % (language, question, label)})
    result = library.wrap(press).run(Task("Ada", site.url), page=page)
    assert (result.status == "needs_approval", not site.writes) == (asks, asks)


def test_a_language_with_no_file_warns_once_and_makes_a_save_costly(lesson, caplog):
    taught = lesson("Gem Ada", ROW % ("is", "", "Save"))
    with caplog.at_level(logging.WARNING, "evoskill"):
        taught.teach(lambda page: page.click("button")).replay()
    assert taught.stored.skill.risk == "costly"
    assert ["'is', which has no file" in message for message in caplog.messages] == [True]


def test_words_that_are_added_later_guard_an_older_skill(lesson, tmp_path):
    taught = lesson("Slet Ada", ROW % ("da", "", "Slet")).teach(lambda page: page.click("button"))
    assert (taught.replay(hooks={}).status, len(taught.site.writes)) == ("success", 1)
    (tmp_path / "da.yaml").write_text("irreversible: slet, betal\n")
    with Library(tmp_path / "other", languages=[tmp_path / "da.yaml"]):
        assert (taught.replay(hooks={}).status, taught.site.writes) == ("needs_approval", [])
    assert not wording.IRREVERSIBLE.search("Slet")


def test_a_log_in_and_a_refusal_are_known_without_words(lesson):
    html = """<h1>Kirjaudu</h1><form><input autocomplete=username aria-label=Tunnus id=u>
    <input type=password autocomplete=current-password><button type=button
    onclick="u.ariaInvalid = 'true'">Jatka</button></form>"""
    taught = lesson("Kirjaudu", html)

    def agent(episode):
        episode.page.fill("#u", "ada")
        click(episode, "button")

    run = stored_run(
        taught.library, taught.library.wrap(agent).run(taught.task(), page=taught.page)
    )
    assert (run.final.is_login, run.final.errors) == (True, ["Tunnus is invalid"])


def test_the_setting_words_lasts_while_its_library_is_open(tmp_path):
    with Library(tmp_path, words={"irreversible": ["write off"]}):
        assert wording.IRREVERSIBLE.search("Write off debt")
    assert not wording.IRREVERSIBLE.search("Write off debt")


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("da.yaml", "ireversible: slet", "line 1: ireversible: there is no such field; is it 'irreversible'"),
        ("da.yaml", "name: Dansk\nerror: fejl, (ugyldig", "line 2: error: .*cannot be read"),
        ("da.yaml", "error: '*'", "would match any text"),
        ("words.yaml", "error: fejl", "language: da"),
    ],
)  # fmt: skip
def test_a_faulty_language_file_is_refused(tmp_path, name, text, why):
    (tmp_path / name).write_text(text)
    with pytest.raises(EvoskillError, match=why):
        Library(tmp_path / "library", languages=[tmp_path / name])


@pytest.mark.parametrize(
    ("settings", "why"),
    [({"words": {"eror": ["x"]}}, "is it 'error'"), ({"locale": "german"}, "no locale")],
)
def test_a_faulty_setting_is_refused(tmp_path, settings, why):
    with pytest.raises(EvoskillError, match=why):
        Library(tmp_path, **settings)
