"""A log-in at another origin, learned from its recording."""

from evoskill import Library, Secret, Task
from tests.support.portal import PASSWORD, Portal
from tests.support.teaching import yes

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
