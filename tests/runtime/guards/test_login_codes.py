"""Secrets that are asked for, codes in boxes, single sign-on, and log-ins that are kept."""

import re

import pytest

from evoskill import Library, Secret, Task
from tests.support.portal import PASSWORD, Portal, clerk, log_in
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
