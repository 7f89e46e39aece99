"""The guards around `episode.act`, and around skills."""

import time

import pytest

from evoskill import EvoskillError, Library, Task
from tests.support.teaching import centre, click, scripted, stored_run

BUTTON = "<button id=b onclick=\"post('go')\">Go</button>"


@pytest.fixture
def run(serve, page, tmp_path):
    """Runs an agent once. Returns the site, the result and what the agent returned."""

    def start(pages, agent, hooks=None, **settings):
        site, returned = serve(pages if isinstance(pages, dict) else {"/": pages}), []
        with Library(tmp_path / "guarded", **settings) as library:
            wrapped = library.wrap(lambda episode: returned.append(agent(episode)), **hooks or {})
            result = wrapped.run(Task("Go", site.url), page=page)
        return site, result, returned[0] if returned else None

    return start


def test_a_click_is_refused_when_the_pixels_around_it_have_drifted(run):
    html = """<canvas id=c width=80 height=80 onclick="post('go')"></canvas><script>
    const draw = x => { const c = $('#c').getContext('2d'); c.clearRect(0, 0, 80, 80); c.fillRect(x, 25, 15, 12) };
    draw(22)</script>"""

    def agent(episode):
        episode.observe()
        episode.page.evaluate("draw(43)")
        return click(episode, "#c"), click(episode, "#c")

    site, _, (first, second) = run(html, agent)
    assert (first.status, second.status) == ("refused", "done")
    assert "bits" in first.reason
    assert len(site.writes) == 1


def test_a_change_elsewhere_and_the_agents_own_hover_are_no_drift(run):
    html = f"<style>#b:hover {{ background: navy; color: white }}</style>{BUTTON}<p id=p style='margin:200px'>"

    def agent(episode):
        episode.observe()
        episode.page.evaluate("$('#p').innerText = 'news'")
        episode.act({"kind": "hover", **centre(episode, "#b")})
        return click(episode, "#b")

    assert run(html, agent)[2].status == "done"


def test_rows_that_shift_under_identical_buttons_refuse_the_click(run):
    rows = "".join(
        f"<tr><td width=200>{n}<td><button onclick=\"post('{n}')\">Open</button>" for n in "ab"
    )

    def agent(episode):
        point = centre(episode, "tr:first-child button")
        episode.observe()
        episode.page.evaluate("$('tr').remove()")
        return episode.act({"kind": "click", **point})

    site, _, result = run(f"<table>{rows}</table>", agent)
    assert (result.status, site.writes) == ("refused", [])


@pytest.mark.parametrize("by", ["ref", "point"])
def test_a_target_below_the_fold_is_scrolled_into_view(run, by):
    def agent(episode):
        button = next(e for e in episode.observe().elements if e.name == "Go")
        return episode.act(
            {"kind": "click", **({"ref": button.ref} if by == "ref" else centre(episode, "#b"))}
        )

    assert run(f"<p style='height:3000px'></p>{BUTTON}", agent)[0].writes == [("go", {})]


def veil(text, *buttons):
    inside = "".join(
        f"<button onclick=\"$('#v').remove(); window.chose = '{b}'\">{b}</button>" for b in buttons
    )
    return f"""<button id=b onclick="post('go', {{chose: window.chose}})">Go</button>
    <div id=v style="position:fixed;inset:0;background:#fffc;padding-top:300px">{text} {inside}</div>"""


@pytest.mark.parametrize(
    ("html", "writes"),
    [
        (
            veil("We use cookies.", "Accept all", "Only necessary"),
            [("go", {"chose": "Only necessary"})],
        ),
        (veil("本站使用 Cookie。", "全部接受", "拒绝"), [("go", {"chose": "拒绝"})]),
        (veil("Join our newsletter!", "Subscribe", "No thanks"), [("go", {"chose": "No thanks"})]),
        (veil("We use cookies.", "Accept all"), []),
        (veil("By closing this announcement you agree to the new terms.", "Close"), []),
    ],
    ids=["cookies", "chinese", "newsletter", "accept only", "terms"],
)
def test_known_overlays_are_declined_and_nothing_is_accepted(run, html, writes):
    assert run(html, lambda episode: click(episode, "#b"))[0].writes == writes


def test_three_identical_actions_without_effect_end_the_run(run):
    def agent(episode):
        return [click(episode, "#dead") for _ in range(3)] + [click(episode, "#b")]

    site, result, acts = run(f"<button id=dead>Dead</button>{BUTTON}", agent)
    assert [act.stop for act in acts] == [False, False, True, True]
    assert (result.status, site.writes) == ("failed", [])
    assert "no effect 3 times" in result.reason


def test_deliberate_repeats_are_not_a_loop(run):
    html = "<button id=p onclick='this.nextSibling.innerText++'>+</button><span>0</span>"
    assert all(act.ok for act in run(html, lambda e: [click(e, "#p") for _ in range(5)])[2])


def wander(episode):
    for i in range(40):
        episode.act({"kind": "click", "x": 500 + i, "y": 400})


@pytest.mark.parametrize(
    ("agent", "settings", "said"),
    [
        (wander, {"max_idle_steps": 4}, "not changed for 4"),
        (wander, {"max_steps": 2}, "max_steps"),
        (
            lambda e: [e.act({"kind": "wait", "seconds": 1.2}) for _ in range(9)],
            {"max_seconds": 2},
            "max_seconds",
        ),
        (lambda e: [e.spend(cost=0.6), click(e, "#b")], {"max_cost": 0.5}, "max_cost"),
    ],
)
def test_caps(run, agent, settings, said):
    site, result, _ = run(BUTTON, agent, **settings)
    assert (result.status, site.writes) == ("failed", [])
    assert said in result.reason


def test_past_a_cap_an_agent_with_the_page_can_no_longer_write(run):
    def agent(episode):
        for _ in range(3):
            episode.page.click("#x")
        episode.page.wait_for_timeout(500)
        episode.page.click("#b")

    site, result, _ = run(f"<button id=x>X</button>{BUTTON}", agent, max_steps=2)
    assert (result.status, site.writes) == ("failed", [])


def test_the_allow_list_holds_for_act_for_redirects_and_for_the_page(run, serve):
    outside = serve({"/": "Outside"})
    url = outside.url.replace("127.0.0.1", "localhost")
    pages = {
        "/": f"""<a id=l href={url}>Out</a> <a id=r href=/hop>Hop</a> <img src={url}i.png>
        <button id=b onclick="fetch('{url}api/leak', {{method: 'POST', mode: 'no-cors'}})">Leak</button>""",
        "/hop": (302, {"Location": url}, ""),
    }

    def agent(episode):
        acts = [
            episode.act({"kind": "navigate", "url": url}),
            click(episode, "#l"),
            click(episode, "#r"),
        ]
        episode.page.click("#b")
        episode.page.wait_for_timeout(200)
        return acts

    _, _, acts = run(pages, agent, allowed_domains=["127.0.0.1"])
    assert outside.requests == []
    assert all(not act.ok and "allowed domains" in act.reason for act in acts)


def test_a_429_backs_off_for_as_long_as_asked(run):
    times = []

    def busy(query):
        times.append(time.monotonic())
        return (429, {"Retry-After": "1"}, "Slow down") if len(times) == 1 else BUTTON

    site, _, _ = run({"/": busy}, lambda episode: click(episode, "#b"))
    assert site.writes == [("go", {})]
    assert times[1] - times[0] >= 1


def test_the_request_budget_is_per_site(run):
    site, result, _ = run(
        BUTTON, lambda e: [click(e, "#b") for _ in range(2)], requests_per_minute=2, max_seconds=30
    )
    assert len(site.writes) == 1
    assert "request budget" in result.reason


CAPTCHA = f"<label id=c><input type=checkbox> I'm not a robot</label>{BUTTON}"


def test_a_captcha_suspends_the_run_and_alerts(run, caplog):
    site, result, _ = run(CAPTCHA, lambda episode: click(episode, "#b"))
    assert (result.status, site.writes) == ("needs_approval", [])
    assert "CAPTCHA" in caplog.text


def test_the_run_goes_on_once_a_person_has_solved_it(run, page):
    asked = []

    def person(request):
        asked.append(request.cause)
        page.check("#c input")
        return True

    site, _, _ = run(CAPTCHA, lambda episode: click(episode, "#b"), {"help": person})
    assert (asked, site.writes) == (["captcha"], [("go", {})])


def test_an_agent_can_ask_a_person(run):
    def agent(episode):
        return episode.act({"kind": "ask_human", "text": "Which year?"})

    assert (
        run(BUTTON, agent, {"help": lambda request: request.message + " 2031"})[2].value
        == "Which year? 2031"
    )
    assert run(BUTTON, agent)[1].status == "needs_approval"


def test_act_reads_against_a_set_of_values(run):
    def agent(episode):
        read = {"kind": "read", "name": "state", **centre(episode, "#s")}
        return episode.act(read | {"choices": ["Open"]}), episode.act(
            read | {"choices": ["Open", "Shut"]}
        )

    _, result, (invalid, valid) = run("<span id=s>Shut</span>", agent)
    assert (invalid.status, valid.value, result.outputs) == ("refused", "Shut", {"state": "Shut"})


def test_a_malformed_action_names_its_fault(run):
    def agent(episode):
        with pytest.raises(EvoskillError, match="click needs x and y, or ref"):
            episode.act({"kind": "click"})
        return True

    assert run(BUTTON, agent)[2]


class Portal:
    """Pages behind a log-in, which the test can end at any time."""

    LOGIN = """<h1>Sign in</h1><form method=post action=/login><label>Password <input type=password name=p>
    </label><button>Sign in</button></form>"""

    def __init__(self, lesson, **options):
        self.inside = False
        self.expire_at_form = False
        self.lesson = lesson("Name it {name}", {"/": self.home, "/form": self.form}, **options)
        self.lesson.site.on_post = self.post

    def home(self, query):
        return "<a href=/form>New</a>" if self.inside else self.LOGIN

    def form(self, query):
        if self.expire_at_form:
            self.inside = self.expire_at_form = False
        html = "<label>Name <input id=n></label><button onclick=\"post('save', {n: $('#n').value})\">Save</button>"
        return html if self.inside else self.LOGIN

    def post(self, path, data):
        if path == "/login":
            self.inside = data == {"p": "open-sesame"}
            return 302, {"Location": "/"}, ""
        return None


def log_in(page, password="open-sesame"):
    page.get_by_label("Password").fill(password)
    page.get_by_role("button").click()
    page.get_by_role("link").wait_for()


def name_it(page, name):
    page.get_by_role("link").click()
    page.get_by_label("Name").fill(name)
    page.get_by_role("button").click()


def test_a_skill_that_meets_a_log_in_screen_uses_the_hook(lesson):
    portal = Portal(lesson)
    portal.inside = True
    portal.lesson.teach(name_it, name="Ada")
    portal.expire_at_form = True
    result = portal.lesson.replay(hooks={"login": log_in}, name="Bo")
    assert (result.status, portal.lesson.site.writes) == ("success", [("save", {"n": "Bo"})])
    portal.expire_at_form = True
    assert "log-in screen" in portal.lesson.replay(name="Bo").reason


def test_a_skill_logs_in_only_when_asked_and_serves_as_a_log_in_skill(lesson):
    portal = Portal(lesson, secrets={"password": "open-sesame"})
    portal.lesson.teach(
        lambda page, name, password: [log_in(page, password), name_it(page, name)], name="Ada"
    )
    assert portal.lesson.replay(name="Bo").status == "success"
    assert "POST /login" not in portal.lesson.site.requests
    portal.expire_at_form = True
    assert portal.lesson.replay(name="Cy").status == "success"
    assert portal.lesson.site.writes == [("save", {"n": "Cy"})]


def test_the_log_in_is_checked_every_so_many_steps(run):
    events = []
    hooks = {
        "logged_in": lambda page: events.append("asked") or "login" in events,
        "login": lambda page: events.append("login"),
    }
    html = "<button id=p onclick='this.nextSibling.innerText++'>+</button><span>0</span>"
    _, _, acts = run(html, lambda e: [click(e, "#p") for _ in range(4)], hooks, login_check_steps=2)
    assert events == ["asked", "login"]
    assert [act.ok for act in acts] == [True, True, False, True]


def test_an_agent_that_raises_leaves_a_failed_run_with_its_steps(lesson):
    def script(page):
        page.click("#b")
        raise KeyError("lost")

    taught = lesson("Go", BUTTON)
    result = taught.replay(scripted(script))
    assert (result.status, result.reason) == ("failed", "The agent raised KeyError: 'lost'")
    [step] = stored_run(taught.library, result).steps
    assert (str(step), [str(write) for write in step.sent]) == (
        'click button "Go"',
        ["POST /api/go"],
    )
