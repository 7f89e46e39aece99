"""Secrets that are asked for, codes in boxes, single sign-on, and log-ins that are kept."""

import re
from types import SimpleNamespace

import pytest

from evoskill import Library, Secret, Task
from evoskill.model.skill import SkillStep
from evoskill.model.target import Target
from evoskill.providers.secret_sources import Totp
from evoskill.runtime.guards.kept_logins import user_by_skill
from tests.support.portal import LOG_IN, PASSWORD, SEED, Portal, clerk, log_in
from tests.support.teaching import library_bytes, stored_run, yes

pytestmark = pytest.mark.heavy


@pytest.fixture
def portal():
    site = Portal(lasts=3)
    yield site
    site.stop()


def adding(portal, name, user="clerk-ann", **secrets):
    given = {"user": user, "password": PASSWORD, "code": lambda: portal.issue()} | secrets
    return Task(f"Add the supplier {name}", portal.url, {"name": name}, given)


def test_a_skill_logs_in_with_a_new_code_once_for_each_session_and_user(portal, tmp_path):
    with Library(tmp_path / "library", gate_variations=[], encoder="lexical") as library:
        taught = library.wrap(clerk).run(adding(portal, "Acme"))
        taught.mark(True)
        [skill] = library.learn(approve=yes).skills
        assert skill.state == "active" and skill.description.count("{code}") == 1, skill.reason
        agent, names = library.wrap(None), ["Bolt", "Coil", "Dyne", "Edge"]
        assert [agent.run(adding(portal, name)).status for name in names] == ["success"] * 4
        assert len(portal.logins) == len(portal.issued) == 3

        portal.sessions.clear()
        codes = iter([min(portal.spent), portal.issue(), *portal.spent])
        assert agent.run(adding(portal, "Fair", code=lambda: next(codes))).status == "success"
        portal.sessions.clear()
        portal.reset()
        result = agent.run(adding(portal, "Gone", code=lambda: next(codes)))
        assert (result.safe_to_retry, portal.requests.count("POST /code")) == (True, 2)

        portal.asks_code = False
        assert agent.run(adding(portal, "Flux", "clerk-bo")).status == "success"
        assert portal.rows == [
            *(("clerk-ann", n) for n in ["Acme", *names, "Fair"]),
            ("clerk-bo", "Flux"),
        ]
        assert len(portal.issued) == 4

        steps = stored_run(library, taught).steps
        boxes = [e for step in steps for e in step.screen.controls if e.name.startswith("Digit")]
        sent = [v for step in steps for w in step.writes for v in w.fields.values()]
        typed = [step.action.text or "" for step in steps]
        assert not any(
            re.fullmatch(r"\d", text) for text in [*(e.value for e in boxes), *sent, *typed]
        )
    stored = library_bytes(tmp_path / "library")
    assert b'["d1", "' in stored and not re.search(rb'"d\d", "\d', stored)
    assert not any(
        secret.encode() in stored for secret in (PASSWORD, *portal.issued, *portal.sessions)
    )


@pytest.mark.parametrize(("keep", "logins"), [(True, 1), (False, 2)])
def test_a_hooks_log_in_is_kept_and_an_agent_without_one_gets_the_log_in_page(
    portal, tmp_path, keep, logins
):
    def hook(page):
        log_in(page, "clerk-ann", PASSWORD, portal.issue)

    seen = []
    with Library(tmp_path / "library", keep_login=keep) as library:
        for login in (hook, hook, None):
            library.wrap(lambda episode: seen.append(episode.page.url), login=login).run(
                Task("Look", portal.url)
            )
    assert (len(portal.logins), seen) == (logins, [portal.url, portal.url, portal.url + "login"])


def typing(label, marker, results):
    def agent(episode):
        field = next(e for e in episode.observe().elements if e.name == label and e.input)
        results.append(episode.act({"kind": "fill", "ref": field.ref, "text": marker}))
        results.append(episode.observe())

    return agent


def test_an_agent_types_a_marker_into_the_first_box_and_sees_no_digit(portal, library, page):
    results = []
    library.wrap(typing("Digit 1", "⟦code⟧", results)).run(
        Task("Verify", portal.url + "code", secrets={"code": portal.issue}), page=page
    )
    assert {"".join(box.input_value() for box in page.locator("input").all())} == portal.issued
    assert all(e.value.startswith("⟦code") for e in results[1].elements if e.input)


def test_a_secret_is_typed_only_on_the_origins_that_it_names(serve, library, page):
    sign_on = serve({"/": "<label>Password <input></label>"})
    site = serve({"/": f"<label>Note <input></label><iframe src={sign_on.url}></iframe>"})
    task = Task("Sign in", site.url, secrets={"key": Secret("s3cret-key", [sign_on.url])})
    for label, status in (("Password", "done"), ("Note", "refused")):
        results = []
        library.wrap(typing(label, "⟦key⟧", results)).run(task, page=page)
        assert results[0].status == status
    assert page.get_by_label("Note").input_value() == ""

    def leaks(episode):
        episode.page.get_by_label("Note").fill(episode.task.secrets["key"])
        episode.observe()
        episode.page.evaluate("post('note', {text: $('input').value})")

    result = library.wrap(leaks).run(task, page=page)
    assert (result.status, site.writes) == ("failed", []) and "typed only on" in result.reason


def test_a_function_that_fails_ends_the_run_and_its_message_is_not_kept(serve, library, page):
    def locked():
        raise KeyError("vault-token-123")

    task = Task("Sign in", serve({"/": "<label>Key <input></label>"}).url, secrets={"key": locked})
    for agent in (typing("Key", "⟦key⟧", []), lambda episode: episode.task.secrets["key"]):
        result = library.wrap(agent).run(task, page=page)
        assert (result.status, result.code, result.safe_to_retry) == ("failed", "bad_value", True)
        assert "KeyError" in result.reason and "vault-token" not in result.reason


@pytest.mark.long
def test_a_wrong_code_is_sent_once_and_a_time_based_one_logs_in(portal, tmp_path):
    with Library(tmp_path / "library", gate_variations=[], encoder="lexical") as library:
        library.wrap(clerk).run(adding(portal, "Acme")).mark(True)
        library.learn(approve=yes)
        wrong = library.wrap(None).run(adding(portal, "Bolt", code=lambda: "000111"))
        assert (wrong.status, wrong.safe_to_retry) == ("failed", True)
        assert portal.requests.count("POST /code") == 2
        right = library.wrap(None).run(adding(portal, "Bolt", code=Totp(SEED)))
    assert right.status == "success" and [name for _, name in portal.rows] == ["Acme", "Bolt"]


def test_a_code_that_confirms_the_task_is_no_log_in(serve, library, page):
    site = serve({
        "/": LOG_IN, "/done": "<a href=/list>Payments</a>", "/list": "<h1>Payments</h1>",
        "/code": """<h1>Your code</h1><p>Enter it to release payment 7.</p>
          <form method=post action=/code><label>Code <input name=c></label><button>Verify</button></form>""",
    })  # fmt: skip
    site.on_post = lambda path, data: (
        303,
        {"Location": {"/login": "/code"}.get(path, "/done")},
        "",
    )

    def agent(episode):
        for name in ("password", "code"):
            page.get_by_label(name).fill(episode.task.secrets[name])
            page.get_by_role("button").click()
        page.get_by_role("link").click()
        episode.finish(False)

    task = Task("Release it", site.url, secrets={"password": PASSWORD, "code": lambda: "481516"})
    result = library.wrap(agent).run(task, page=page)
    assert "POST /code" in site.requests and not result.safe_to_retry


def test_a_log_in_that_an_agent_changed_reaches_no_later_run(portal, tmp_path):
    def hook(page):
        log_in(page, "clerk-ann", PASSWORD, portal.issue)

    def as_another(episode):
        episode.page.goto(portal.url + "login")
        log_in(episode.page, "clerk-bo", PASSWORD, portal.issue)

    def add(episode):
        episode.page.get_by_label("Name").fill("Acme")
        episode.page.get_by_role("button").click()
        episode.page.get_by_text("was added").wait_for()

    with Library(tmp_path / "library", encoder="lexical") as library:
        for agent in (as_another, add):
            library.wrap(agent, login=hook, check=lambda *_: True).run(Task("Work", portal.url))
    assert portal.rows == [("clerk-ann", "Acme")]


def test_users_that_functions_name_after_a_company_share_no_log_in():
    steps = [
        SkillStep(kind="fill", login=True, value=f"{{{name}}}", target=Target(role="textbox", name=name))
        for name in ("company", "user", "password")
    ]  # fmt: skip

    def user(who):
        task = Task("Work", secrets={"company": "acme", "user": who, "password": lambda: PASSWORD})
        bound = SimpleNamespace(skill=SimpleNamespace(steps=steps), values=task._secret_texts)
        return user_by_skill(task, bound)

    ann, bo = (lambda: "ann"), (lambda: "bo")
    assert user(ann) == user(ann) != user(bo)


def test_a_marker_in_a_parameter_does_not_become_the_secret(serve, library, page):
    site, results = serve({"/": "<label>Note <input></label>"}), []
    task = Task("Note it", site.url, {"note": "see ⟦key⟧"}, {"key": "s3cret-key"})
    library.wrap(typing("Note", task.params["note"], results)).run(task, page=page)
    assert results[0].status == "refused" and page.get_by_label("Note").input_value() == ""
