"""Parameters inside longer texts, in lists and in captions, learned from recordings alone."""

import pytest

from evoskill import Library, Task
from tests.support.teaching import idle, yes


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library", patience=0.6) as opened:
        yield opened


class Course:
    """Tasks in plain words on one page: `show` some, `learn`, then `ask` for another."""

    def __init__(self, library, page, site):
        self.library, self.page, self.site = library, page, site

    def show(self, text, *inputs, outputs=None, **params):
        """Each input is a selector to click, or a selector and a text to fill in."""

        def agent(episode):
            for given in inputs:
                page = episode.page
                page.click(given) if isinstance(given, str) else page.fill(*given)
                page.wait_for_timeout(80)
            episode.finish(True, outputs=outputs)

        wrapped = self.library.wrap(agent, approve=yes, check=lambda *_: True)
        assert wrapped.run(Task(text, self.site.url, params), page=self.page).agent_calls

    def learn(self):
        report = self.library.learn(approve=yes)
        assert report.admitted, str(report)
        return str(report)

    def ask(self, text, **params):
        self.site.reset()
        task = Task(text, self.site.url, params)
        self.result = self.library.wrap(idle, approve=yes).run(task, page=self.page)
        return [data["v"] for _, data in self.site.writes]


@pytest.fixture
def course(library, page, serve):
    return lambda html: Course(library, page, serve({"/": html}))


def form(held="", above=""):
    return f"""<h1>Edit user</h1>{above}<label>Groups <input id=g value="{held}"></label>
    <button onclick="post('save', {{v: g.value}})">Save</button>"""


def test_a_second_run_bears_out_the_fixed_text_beside_a_value(course):
    taught = course(form())
    taught.show("Grant editors", ("#g", "user,editors"), "button")
    assert "a run with other values" in str(taught.library.learn())
    taught.show("Grant admins", ("#g", "user,admins"), "button")
    taught.learn()
    assert taught.ask("Grant guests") == ["user,guests"]


def test_text_that_the_field_already_held_is_required_of_it(course):
    taught = course(form("user"))
    taught.show("Grant editors", ("#g", "user,editors"), "button")
    taught.learn()
    assert taught.ask("Grant guests") == ["user,guests"]
    taught.site.pages["/"] = form("user,staff")
    assert taught.ask("Grant guests") == []


def test_a_list_in_one_field_may_have_any_length(course):
    taught = course(form())
    taught.show("Grant red, green and blue", ("#g", "red;green;blue"), "button")
    taught.learn()
    assert taught.ask("Grant pink, teal") == ["pink;teal"]
    assert taught.ask("Grant pink") == ["pink"]


WORDS = ("red", "green", "blue", "pink", "teal")


def test_boxes_that_were_ticked_in_the_screens_order_are_a_loop(course):
    boxes = "".join(f"<label><input type=checkbox value={w}>{w}</label>" for w in WORDS)
    send = "post('save', {v: [...document.querySelectorAll(':checked')].map(e => e.value)})"
    taught = course(f'<h1>Palette</h1>{boxes}<button onclick="{send}">Save</button>')
    clicks = ("[value=red]", "[value=green]", "[value=teal]", "button")
    taught.show("Offer teal, red, green", *clicks, colours="teal, red, green")
    taught.learn()
    assert taught.ask("Offer pink, blue", colours="pink, blue") == [["blue", "pink"]]


def test_buttons_that_two_tasks_list_are_a_loop(course):
    buttons = (f"""<button onclick="post('add', {{v: '{w}'}})">{w}</button>""" for w in WORDS)
    taught = course("<h1>Palette</h1>" + "".join(buttons))
    taught.show("Offer red, green, blue", "text=red", "text=green", "text=blue")
    taught.show("Offer teal, red", "text=teal", "text=red")
    assert "for each of" in taught.learn()
    assert taught.ask("Offer pink, blue, red, teal") == ["pink", "blue", "red", "teal"]


FACTS = {"Country": "Norway", "City": "Bergen", "Trade": "Fishing"}


def test_the_label_of_a_copied_row_is_a_parameter(course):
    rows = "".join(f"<tr><td>{label}<td>{value}" for label, value in FACTS.items())
    taught = course(form(above=f"<table>{rows}</table>"))
    for label in ("Country", "City"):
        taught.show(f"Enter the value of {label}", ("#g", FACTS[label]), "button")
    taught.learn()
    assert taught.ask("Enter the value of Trade") == ["Fishing"]
    assert taught.ask("Enter the value of Owner") == []


def test_the_label_of_a_reported_value_is_a_parameter(course):
    pairs = "".join(f"<dt>{label}<dd>{value}" for label, value in FACTS.items())
    taught = course(
        f"<h1>Firm</h1><button onclick='d.hidden = false'>Facts</button><dl id=d hidden>{pairs}</dl>"
    )
    for label in ("Country", "City"):
        taught.show(f"Read the value of {label}", "button", outputs={"value": FACTS[label]})
    taught.learn()
    taught.ask("Read the value of Trade")
    assert (taught.result.status, taught.result.outputs) == ("success", {"value": "Fishing"})


def test_a_short_number_inside_a_cell_is_a_parameter(course):
    rows = "".join(
        f"""<tr><td>Thread {n}<td><button id=b{n} onclick="post('lock', {{v: '{n}'}})">Lock</button>"""
        for n in (34, 35, 71)
    )
    taught = course(f"<h1>Forum</h1><table><tr><th>Title<th>Do{rows}</table>")
    taught.show("Lock number 34", "#b34")
    taught.show("Lock number 35", "#b35")
    assert "only for" not in taught.learn()
    assert taught.ask("Lock number 71") == ["71"]
    assert taught.ask("Lock number 7") == []
