import pytest

from evoskill import ActResult, Task
from evoskill.agents import LocalAgent

FORM = """
<label>Full name <input id=who></label> <label>Telephone <input id=phone></label>
<label>Size <select id=size><option>Small<option>Large</select></label>
<label><input type=checkbox id=gift> Gift wrap</label>
<label><input type=checkbox id=news checked> Newsletter</label>
<button onclick="post('discard')">Discard</button>
<button onclick="post('save', {who: who.value, phone: phone.value, size: size.value,
                               gift: gift.checked, news: news.checked})">Save</button>"""
ROWS = "".join(
    f"<tr><td>{name}<td><button onclick=\"post('archive', '{name}')\">Archive</button>"
    for name in ("Ann Lee", "Ann Leeds", "Bo Park")
)
TALL = """<button onclick="post('draft')">Save draft</button><div style="height: 1500px"></div>
<button onclick="post('save')">Save</button>"""


@pytest.fixture
def follow(library, serve, page):
    """Runs the agent on one page, and gives the result and what the server stored."""

    def run(html, *steps, text="Do it", through=lambda episode: episode, **more):
        site, agent = serve({"/": html}), LocalAgent()
        wrapped = library.wrap(lambda episode: agent(through(episode)))
        return wrapped.run(Task(text, site.url, steps=steps, **more), page=page), site.writes

    return run


class Meddling:
    """An episode with some of its members replaced."""

    def __init__(self, episode, **members):
        self.__dict__.update(members, _episode=episode)

    def __getattr__(self, name):
        return getattr(self._episode, name)


def test_it_fills_a_form_by_meaning_and_by_coordinates(follow, library):
    result, writes = follow(
        FORM, 'Type "Ada Park" into Name', 'Type "555" into the phone number',
        'Choose "Large" in Size', "Tick Gift wrap", "Untick Newsletter", "Click Save",
    )  # fmt: skip
    saved = {"who": "Ada Park", "phone": "555", "size": "Large", "gift": True, "news": False}
    assert writes == [("save", saved)]
    assert result.status == "unverified"
    actions = [step.action for step in library._store.runs.get(result.run_id).steps]
    assert all(action.point for action in actions)
    assert [action.intent for action in actions] == [
        "Name", "phone number", "Size", "Gift wrap", "Newsletter", "Save",
    ]  # fmt: skip


def test_it_follows_the_text_and_presses_keys(follow):
    html = "<form onsubmit=\"post('find', q.value); return false\"><input id=q placeholder=Search>"
    _, writes = follow(html, text='Type "tea, then milk" into the search box and press Enter.')
    assert writes == [("find", "tea, then milk")]


def test_it_keeps_to_the_row(follow):
    table = f"<table><tr><th>Name<th>Action{ROWS}</table>"
    _, writes = follow(table, 'Click Archive in the row of "Ann Leeds"')
    assert writes == [("archive", "Ann Leeds")]


def test_it_sees_only_the_viewport_unless_told_to_scroll(follow):
    assert follow(TALL, "Click Save")[1] == [("draft", {})]
    assert follow(TALL, "Scroll to the bottom", "Click Save")[1] == [("save", {})]


def test_it_hovers_and_chooses_from_radios_and_a_list_that_opens(follow):
    html = """<style>#more button { display: none } #more:hover button { display: inline }</style>
    <fieldset><legend>Delivery</legend><label><input type=radio name=d>Yes</label></fieldset>
    <fieldset><legend>Insurance</legend><label><input type=radio id=ins>Yes</label></fieldset>
    <button aria-expanded=false onclick="list.hidden = false">Colour</button>
    <ul id=list role=listbox hidden onclick="window.colour = event.target.innerText">
      <li role=option>Red<li role=option>Green</ul>
    <p id=more><a href=#>More</a>
      <button onclick="post('keep', [ins.checked, colour])">Keep</button>"""
    _, writes = follow(
        html, 'Choose "Yes" in Insurance', 'Choose "Green" in Colour', "Hover over More",
        "Click Keep",
    )  # fmt: skip
    assert writes == [("keep", [True, "Green"])]


@pytest.mark.parametrize(
    "html",
    [
        "<button onclick=\"confirm('Sure?') && post('archive')\">Archive</button>"
        "<button onclick=\"post('other')\">OK</button>",
        '<button onclick="ask.showModal()">Archive</button><dialog id=ask>Sure?'
        "<button onclick=ask.close()>Cancel</button>"
        "<button onclick=\"post('archive')\">Yes</button>",
    ],
    ids=["native", "in the page"],
)
def test_it_answers_a_confirmation(follow, html):
    assert follow(html, "Click Archive", "Accept the confirmation")[1] == [("archive", {})]
    assert follow(html, "Click Archive", "Dismiss the confirmation")[1] == []


def test_it_carries_on_where_a_skill_stopped_and_writes_once(library, serve, page):
    def form(label):
        return f"""<button onclick="post('reserve'); rest.hidden = false">Reserve</button>
        <p id=rest hidden><label>{label} <input id=who></label>
        <button onclick="post('save', who.value)">Save</button>"""

    def book(name):
        steps = ("Click Reserve", f'Type "{name}" into Guest name', "Click Save")
        site.reset()
        task = Task(f'Book a table for "{name}"', site.url, {"name": name}, steps=steps)
        return library.wrap(LocalAgent()).run(task, page=page)

    site = serve({"/": form("Guest name")})
    book("Ada Park").mark(True)
    assert library.learn(approve=lambda request: True).admitted
    site.pages["/"] = form("Visitor").replace("id=who", "name=v").replace("who.", "$('input').")
    result = book("Bo Lund")
    assert (len(result.skills), result.agent_calls) == (1, 1)
    assert site.writes == [("reserve", {}), ("save", "Bo Lund")]


def test_it_does_nothing_if_any_step_cannot_be_read(follow):
    result, writes = follow(FORM, "Click Save", "Admire the result")
    assert (result.status, writes) == ("failed", [])
    assert "Admire the result" in result.reason


def test_it_gives_up_when_nothing_of_the_kind_is_in_sight(follow):
    result, writes = follow(TALL, 'Type "Ada" into Name', "Click Save")
    assert (result.status, writes) == ("failed", [])
    assert "step 1" in result.reason


def test_after_a_refusal_it_looks_again(follow):
    def swap_the_buttons_once(episode):
        swaps = ["document.body.append($('button'))"]

        def act(action):
            if swaps:
                episode.page.evaluate(swaps.pop())
            return episode.act(action)

        return Meddling(episode, act=act)

    html = """<style>button { width: 120px }</style><button onclick="post('save')">Save</button
    ><button onclick="post('discard')">Discard</button>"""
    assert follow(html, "Click Save", through=swap_the_buttons_once)[1] == [("save", {})]


@pytest.mark.parametrize(
    ("said", "tries"), [({}, 2), ({"stop": True}, 1), ({"effect": "it wrote"}, 1)]
)
def test_it_tries_twice_at_most_and_never_after_a_stop_or_an_effect(follow, said, tries):
    asked = []

    def refuse(action):
        asked.append(action["intent"])
        return ActResult(status="refused", **said)

    follow(FORM, "Click Save", "Click Discard", through=lambda e: Meddling(e, act=refuse))
    assert asked == ["Save"] * tries
