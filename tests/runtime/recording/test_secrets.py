"""Secrets reach no skill, trajectory, recording, prompt or screenshot."""

import base64
import stat
from io import BytesIO
from urllib.parse import quote

from PIL import Image

from evoskill import Task
from evoskill.model.write import Write
from evoskill.runtime.recording.secrets import without_credentials
from tests.support.teaching import click, idle, library_bytes, scripted, stored_run, yes

SECRET = "Zx9/p@ss wörd"
FORMS = [
    SECRET,
    SECRET.upper(),
    quote(SECRET, safe=""),
    base64.b64encode(SECRET.encode()).decode()[:16],
    "Zx9",
]
LEAKY = """<h1>Connect</h1><label>User <input id=u></label><label>Key <input id=k %s></label><p id=echo></p>
<button onclick="const k = $('#k').value; $('#echo').innerText = k.toUpperCase();
history.pushState({}, '', '?k=' + encodeURIComponent(k));
post('connect', {u: $('#u').value, k, packed: btoa(unescape(encodeURIComponent(k)))})">Connect</button>"""


def connect(page, user, key):
    page.get_by_label("User").fill(user)
    page.get_by_label("Key").press_sequentially(key)
    page.get_by_role("button").click()


def assert_no_trace(folder):
    held = library_bytes(folder)
    assert [form for form in FORMS if form.encode() in held] == []


def test_a_secret_is_supplied_at_run_time_and_stored_nowhere(lesson, tmp_path):
    taught = lesson("Connect {user}", LEAKY % "", secrets={"key": SECRET}).teach(
        connect, user="ann"
    )
    assert_no_trace(tmp_path / "library")
    taught.task_options["secrets"] = {"key": "another one"}
    assert taught.replay(user="bob").status == "success"
    assert taught.site.writes[0][1]["k"] == "another one"


def test_a_missing_secret_stops_before_the_first_action(lesson):
    taught = lesson("Connect {user}", LEAKY % "", secrets={"key": SECRET}).teach(
        connect, user="ann"
    )
    taught.task_options["secrets"] = {}
    result = taught.replay(user="bob")
    assert "expected the secret 'key'" in result.reason
    assert stored_run(taught.library, result).steps == []


def test_task_text_typed_into_a_password_field_becomes_a_secret(library, serve, page, tmp_path):
    site = serve({"/": LEAKY % "type=password"})

    def agent(episode):
        for field, text in (("#u", "ann"), ("#k", SECRET)):
            click(episode, field)
            episode.act({"kind": "type", "text": text})
        click(episode, "button")

    result = library.wrap(agent).run(Task(f'Connect ann with "{SECRET}"', site.url), page=page)
    assert stored_run(library, result).task.text == 'Connect ann with "⟦password⟧"'
    result.mark(True)
    assert [skill.state for skill in library.learn(approve=yes).skills] == ["active"]
    site.reset()
    again = library.wrap(idle).run(Task('Connect bob with "Zx9-other"', site.url), page=page)
    assert (again.status, site.writes[0][1]["k"]) == ("success", "Zx9-other")
    assert_no_trace(tmp_path / "library")


def test_a_password_that_the_task_never_named_is_not_kept(library, serve, page, tmp_path):
    site = serve({"/": LEAKY % "type=password"})
    library.wrap(scripted(lambda page: connect(page, "ann", SECRET))).run(
        Task("Connect", site.url), page=page
    )
    assert site.writes[0][1]["k"] == SECRET
    assert_no_trace(tmp_path / "library")


def test_a_model_sees_a_marker_and_black_boxes(library, serve, page):
    site, seen = serve({"/": LEAKY % ""}), {}

    def agent(episode):
        click(episode, "#k")
        episode.act({"kind": "type", "text": "⟦key⟧"})
        seen["effect"] = str(click(episode, "button"))
        seen["observation"], seen["prompt"] = episode.observe(), episode.prompt

    result = library.wrap(agent).run(
        Task(f"Use {SECRET}", site.url, secrets={"key": SECRET}), page=page
    )
    assert site.writes[0][1]["k"] == SECRET
    observation = seen["observation"]
    assert (
        "zx9"
        not in f"{seen['prompt']} {seen['effect']} {observation.url} {observation.elements}".lower()
    )
    box = page.locator("#echo").bounding_box()
    area = (box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"])
    for jpeg in (observation.screenshot, library._store.runs.screenshot(result.run_id, -1)):
        assert max(Image.open(BytesIO(jpeg)).convert("L").crop(area).tobytes()) < 40


def test_recordings_hold_no_cookie_or_token_and_are_private(library, serve, page, tmp_path):
    html = """<meta name=csrf-token content=metaTOKEN123456><input type=hidden name=_csrf value=formTOKEN123456>
    <p>Business data</p><script>window.cfg = {"accessToken": "jsonTOKEN123456", sid: "cookieTOKEN12345"}</script>"""
    site = serve({"/": (200, {"Set-Cookie": "sid=cookieTOKEN12345"}, html)})
    library.wrap(idle).run(Task("Look", site.url), page=page)
    held = library_bytes(tmp_path / "library")
    assert b"<p>Business data</p>" in held
    assert b"TOKEN123" not in held
    kept = [
        tmp_path / "library",
        *(tmp_path / "library").glob("r*/**/*"),
        tmp_path / "library/library.db",
    ]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in kept} == {0}


def test_credentials_in_addresses_and_camel_case_parameters_are_secrets(
    library, serve, page, tmp_path
):
    site = serve({"/": "<a href='/?api_key=linkSECRET123'>More</a>"})
    url = site.url.replace("//", "//bob:userSECRET123@") + "?access_token=querySECRET123"
    task = Task("Look", url, {"clientSecret": "paramSECRET123"})
    library.wrap(lambda episode: click(episode, "a")).run(task, page=page)
    assert "GET /?access_token=querySECRET123" in site.requests
    assert b"SECRET123" not in library_bytes(tmp_path / "library")


def test_the_proofs_of_an_oauth_grant_are_not_kept_and_another_code_is():
    fields = {"code": "SplxlOBeZQQYbYS6", "code_verifier": "dBjftJeZ4CVP"}
    plain = Write(method="POST", url="https://a.test/t", fields=fields)
    grant = plain.but(fields=fields | {"grant_type": "authorization_code"})
    assert without_credentials(plain).fields == fields
    assert [without_credentials(grant).fields[name] for name in fields] == ["⟦token⟧"] * 2
