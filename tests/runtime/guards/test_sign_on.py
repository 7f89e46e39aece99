"""A log-in at another origin, learned from its recording."""

import json
import threading
from secrets import token_urlsafe

import pytest

from evoskill import Library, Secret, Task
from tests.support.portal import PASSWORD, Portal
from tests.support.site import Handler
from tests.support.teaching import library_bytes, yes

WHO = """<h1>Sign in</h1><form action=/password><label>Email <input name=user autocomplete=username></label>
<button>Next</button></form>"""
PROOF = """<h1>Enter your password</h1><form method=post action=/session>
<label>Password <input name=password type=password></label><button>Continue</button></form>"""


def clerk(episode):
    page, task = episode.page, episode.task
    for label, value in (("Email", "ann@example.com"), ("Password", task.secrets["password"])):
        page.get_by_label(label).fill(value)
        page.get_by_role("button").click()
    page.get_by_label("Name").fill(task.params["name"])
    page.get_by_role("button").click()
    page.get_by_text("was added").wait_for()


def test_a_skill_signs_on_once_and_then_serves(serve, tmp_path):
    app, provider = Portal(), serve({"/": WHO, "/password": PROOF})

    def come_back(query):
        key = query["ticket"]
        app.sessions[key] = {"user": "ann", "left": 9, "verified": True}
        return 303, {"Location": "/", "Set-Cookie": f"session={key}"}, ""

    def sign_on(path, data):
        app.logins.append(data["password"] == PASSWORD)
        return 303, {"Location": f"{app.url}back?ticket=ST-{len(app.logins)}-a8f3Kq9zLm27XwPb"}, ""

    app.pages |= {"/login": (303, {"Location": provider.url}, ""), "/back": come_back}
    provider.on_post = sign_on

    def adding(name):
        secrets = {"password": Secret(PASSWORD, [provider.url])}
        return Task(f"Add the supplier {name}", app.url, {"name": name}, secrets)

    with Library(tmp_path / "library", gate_variations=[], encoder="lexical") as library:
        library.wrap(clerk).run(adding("Acme")).mark(True)
        report = library.learn(approve=yes)
        assert [skill.state for skill in report.skills] == ["active"], str(report)
        agent = library.wrap(None)
        first = agent.run(adding("Bolt"))
        assert first.status == "success", first
        called = agent.call("add-supplier", {"name": "Coil"}, secrets=adding("").secrets)
        assert called.status == "success", called
    app.stop()
    assert ([name for _, name in app.rows], app.logins) == (["Acme", "Bolt", "Coil"], [True, True])


# The application keeps the token in local storage, and sends it in a header.
APP = """<main></main><script type=module>
const main = document.querySelector("main");
const given = new URLSearchParams(location.hash.slice(1) || location.search);
const post = (path, body, headers) => fetch(path, {method: "POST", body, headers});
if (given.has("state") && given.get("state") === sessionStorage.state) {
  localStorage.token = given.get("access_token")
    ?? (await (await post("/token", new URLSearchParams({code: given.get("code")}))).json()).access_token;
  history.replaceState(null, "", "/");
}
const headers = {Authorization: `Bearer ${localStorage.token}`};
if (!localStorage.token || !(await fetch("/api/me", {headers})).ok) {
  sessionStorage.state = crypto.randomUUID();
  location = `PROVIDER?state=${sessionStorage.state}`;
} else {
  main.innerHTML = "<h1>New supplier</h1><form><label>Name <input name=name></label><button>Save</button></form>";
  document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    const reply = await post("/api/suppliers", new URLSearchParams(new FormData(event.target)), headers);
    if (reply.ok) main.innerHTML = `<p role=status>The supplier ${(await reply.json()).name} was added.</p>`;
  };
}</script>"""
_request = threading.local()


class WithBearer(Handler):
    def parse_request(self):
        parsed = super().parse_request()
        _request.token = parsed and self.headers.get("Authorization", "").removeprefix("Bearer ")
        return parsed


@pytest.mark.parametrize(
    "answer",
    [
        "#access_token",
        *(pytest.param(a, marks=pytest.mark.long) for a in ("?code", "?access_token")),
    ],
)
def test_a_token_in_local_storage_signs_on_too(serve, tmp_path, answer):
    rows, issued, tokens = [], [], []

    def reply(body):
        status = 200 if _request.token in tokens or "access_token" in body else 401
        return status, {"Content-Type": "application/json"}, json.dumps(body)

    def ask(query):
        hidden = f"<input type=hidden name=state value='{query['state']}'><button>"
        return (PROOF if "user" in query else WHO).replace("<button>", hidden)

    def sign_on(path, data):
        assert data["password"] == PASSWORD
        issued.append(token_urlsafe(24))
        if "token" in answer:
            tokens.append(issued[-1])
        return 303, {"Location": f"{app.url}{answer}={issued[-1]}&state={data['state']}"}, ""

    def api(path, data):
        if path == "/token" and data["code"] == issued[-1]:
            tokens.append(token_urlsafe(24))
            return reply({"access_token": tokens[-1]})
        if _request.token in tokens:
            rows.append(data["name"])
        return reply({"id": len(rows)} | data)

    provider = serve({"/": ask, "/password": ask})
    page = APP.replace("PROVIDER", provider.url)
    app = serve({"/": page, "/api/me": lambda query: reply({"user": "ann"})})
    app.RequestHandlerClass, app.on_post, provider.on_post = WithBearer, api, sign_on

    def adding(name):
        secrets = {"password": Secret(PASSWORD, [provider.url])}
        return Task(f"Add the supplier {name}", app.url, {"name": name}, secrets)

    with Library(tmp_path / "library", gate_variations=[], encoder="lexical") as library:
        library.wrap(clerk).run(adding("Acme")).mark(True)
        report = library.learn(approve=yes)
        assert [skill.state for skill in report.skills] == ["active"], str(report)
        for name in ("Bolt", "Coil"):
            result = library.wrap(None).run(adding(name))
            assert result.status == "success", result
    assert (rows, len(issued)) == (["Acme", "Bolt", "Coil"], 2)
    stored = library_bytes(tmp_path / "library")
    assert [token for token in issued + tokens if token.encode() in stored] == []
