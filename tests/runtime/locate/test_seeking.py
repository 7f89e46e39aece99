"""Searching through pages and sections, on lists that are built in many ways."""

import json

import pytest

from evoskill import Library
from tests.support.site import HEAD
from tests.support.teaching import Lesson
from tests.support.wire_site import WireSite

NAMES = ["Ant", "Bee", "Cod", "Dab", "Eel", "Fox"]


def table(names, footer="", heading="Name"):
    rows = "".join(
        f"""<tr><td>{name}<td>{len(name)}{ord(name[0])}
        <td><button type=button onclick="post('keep', {{v: '{name}'}})">Keep</button>"""
        for name in names
    )
    return f"<table><tr><th>{heading}<th>Size<th>Do{rows}{footer}</table>"


def on_page(n):
    return NAMES[2 * n - 2 : 2 * n]


def keep(*clicks):
    def script(page, name):
        for selector in clicks:
            page.locator(selector).first.click()
            page.wait_for_timeout(120)
        page.click(f"tr:has-text('{name}') button:visible")

    return script


def assert_kept(taught, *names):
    for name in names:
        result = taught.replay(name=name)
        assert (result.status, taught.site.writes) == ("success", [("keep", {"v": name})]), (
            result.reason
        )


def assert_stops(taught, name, reason=""):
    result = taught.replay(name=name)
    assert (result.status, taught.site.writes) == ("failed", [])
    assert reason in result.reason


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library", patience=0.6) as opened:
        yield opened


def numbers(n, link="<a href=?p={0}>{0}</a>", last=3):
    return " ".join(str(i) if i == n else link.format(i) for i in range(1, last + 1))


def icon(path, n, enabled):
    state = f"onclick=\"location='?p={n}'\"" if enabled else "disabled"
    return f'<button {state}><svg width=9 height=9><path d="{path}"/></svg></button>'


def onward(n, html):
    return html.format(n + 1) if n < 3 else ""


# For each: the page, and the clicks that reach page 2. With none, the example is on page 1.
PAGERS = {
    "bare number": (lambda n: f"{table(on_page(n))}<p>Pages: {numbers(n)}", ["a"]),
    "submit buttons": (
        lambda n: f"{table(on_page(n))}<form>{numbers(n, '<button name=p value={0}>{0}</button>')}</form>",
        ["form button"],
    ),
    "rel": (lambda n: table(on_page(n)) + onward(n, "<a rel=next href=?p={}>Suivant</a>"), []),
    "unknown word": (lambda n: table(on_page(n)) + onward(n, "<a href=?p={}>Weiter</a>"), ["a"]),
    "icons": (
        lambda n: f"""{table(on_page(n))}<div><span>{2 * n - 1}-{2 * n} of 6</span>
        {icon("M9 0L0 5L9 9Z", n - 1, n > 1)}{icon("M0 0L9 5L0 9Z", n + 1, n < 3)}</div>""",
        [],
    ),
    "footer row": (lambda n: table(on_page(n), f"<tfoot><tr><td colspan=3>{numbers(n)}"), []),
    "field": (
        lambda n: f"{table(on_page(n))}<form><label>Page <input name=p value={n}></label> of 3</form>",
        [],
    ),
    "above and below": (
        lambda n: table(on_page(n)).join([onward(n, "<p><a href=?p={}>Next ›</a></p>")] * 2),
        ["a"],
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", PAGERS)
def test_a_record_is_found_on_any_page(lesson, kind):
    html, clicks = PAGERS[kind]
    pages = {"/": lambda query: "<h1>Animals</h1>" + html(int(query.get("p", 1)))}
    taught = lesson("Keep {name}", pages).teach(keep(*clicks), name="Cod" if clicks else "Ant")
    assert len(taught.stored.skill.steps) == 1
    assert_kept(taught, "Fox")


def posting(n, label="Next"):
    return f"""<h1>Animals</h1>{table(on_page(n))}
    <form method=post action=/><button name=page value={n + 1}>{label}</button></form>"""


def test_a_post_that_only_turned_the_page_is_a_lookup(lesson):
    taught = lesson("Keep {name}", posting(1))
    taught.site.on_post = lambda path, data: (
        path == "/" and (200, {}, HEAD + posting(int(data["page"])))
    )
    taught.teach(keep("text=Next"), name="Cod")
    assert len(taught.stored.skill.writes) == 1
    assert_kept(taught, "Fox", "Ant")


def test_a_next_that_posts_what_no_run_has_seen_is_not_sent(lesson):
    taught = lesson("Keep {name}", posting(1)).teach(keep(), name="Ant")
    assert_stops(taught, "Fox", "not known to be a lookup")
    assert "POST /" not in taught.site.requests


def test_more_rows_are_loaded_over_a_socket(library, page):
    html = f"""<h1>Animals</h1><div id=list>{table(on_page(1))}</div>
    <button onclick="live.send(JSON.stringify({{cursor: 2 * ++n}}))">Load more</button><script>
    let n = 0; const live = new WebSocket('ws://' + location.host + '/live');
    live.onmessage = e => $('#list').innerHTML = JSON.parse(e.data).html</script>"""

    def answer(frame):
        return [json.dumps({"html": table(NAMES[: json.loads(frame)["cursor"] + 2])})]

    site = WireSite({"/": html}, answer)
    try:
        taught = Lesson(library, page, site, "Keep {name}").teach(keep("text=Load"), name="Cod")
        assert len(taught.stored.skill.steps) == 1
        assert_kept(taught, "Fox")
    finally:
        site.stop()


def test_an_item_of_an_open_menu_is_not_sought_on_other_pages(lesson):
    items = "".join(
        f"""<li><a href=# onclick="post('keep', {{v: '{name}'}})">{name}</a> <i>wild</i>"""
        for name in ("Yak", "Gnu", "Owl")
    )
    html = f"""<h1>Animals</h1><button onclick="$('ul').hidden = false">Pick</button>
    <ul hidden>{items}</ul>{table(on_page(1))}<a href=?p=2>Next</a>"""

    def script(page, name):
        page.click("text=Pick")
        page.click(f"text={name}")

    taught = lesson("Keep {name}", html).teach(script, name="Yak")
    assert_stops(taught, "Emu")
    assert "GET /?p=2" not in taught.site.requests


def test_a_reported_output_is_read_on_any_page_of_a_path(lesson):
    def listing(n):
        return f"<h1>Animals</h1>{table(on_page(n))}" + onward(n, "<a href=/{}>Next</a>")

    def agent(episode):
        episode.page.click("text=Next")
        episode.page.wait_for_selector("text=Cod")
        episode.finish(True, outputs={"size": "367"})

    pages = {"/": listing(1), "/2": listing(2), "/3": listing(3)}
    taught = lesson("Read the size of {name}", pages).teach_by(agent, name="Cod")
    for name, size in (("Fox", "370"), ("Ant", "365")):
        result = taught.replay(name=name)
        assert (result.status, result.outputs) == ("success", {"size": size}), result.reason


GROUPS = {"North": NAMES[:2], "South": NAMES[2:4], "West": NAMES[4:]}


def tabs(groups=GROUPS, role="role=tab", more="", headings=None):
    panels = [table(names, heading=(headings or {}).get(g, "Name")) for g, names in groups.items()]
    strip = "".join(
        f"<button {role} class=t onclick=show({i})>{g}</button>" for i, g in enumerate(groups)
    )
    return f"""<h1>Animals</h1><div>{strip}{more}</div><div id=panel></div><script>
    function show(i) {{ $('#panel').innerHTML = {json.dumps(panels)}[i];
      document.querySelectorAll('[role=tab]').forEach((t, at) => t.ariaSelected = at == i) }}
    show(0)</script>"""


def details(groups=GROUPS, name=""):
    return "".join(
        f"<details {name}><summary>{g}</summary>{table(n)}</details>" for g, n in groups.items()
    )


def linked_tabs(query):
    strip = " ".join(f"<a href=?in={group}>{group}</a>" for group in GROUPS)
    return f"<h1>Animals</h1><p>{strip}</p>{table(GROUPS[query.get('in', 'North')])}"


SECTIONS = {
    "tabs": (tabs(), ["text=South"]),
    "first tab": (tabs(), []),
    "plain buttons": (tabs(role=""), ["text=South"]),
    "links": ({"/": linked_tabs}, ["text=South"]),
    "details": (details(), ["text=North", "text=South"]),
    "accordion": (details(name="name=one"), ["text=South"]),
}


@pytest.mark.parametrize("kind", SECTIONS)
def test_a_record_is_found_in_any_section(lesson, kind):
    pages, clicks = SECTIONS[kind]
    taught = lesson("Keep {name}", pages).teach(keep(*clicks), name="Cod" if clicks else "Ant")
    assert [step.seek for step in taught.stored.skill.steps] == [["section"]]
    assert_kept(taught, "Fox", "Bee")


def test_a_file_is_found_in_any_folder(lesson):
    def folder(name, *items):
        return f"""<li role=treeitem aria-label={name} aria-expanded=false><span>{name}</span>
        <ul role=group>{"".join(items)}</ul>"""

    def leaf(name):
        return f"<li role=treeitem>{name}</li>"

    html = f"""<style>[aria-expanded=false] > ul {{display: none}}</style><ul role=tree>
    {folder("Land", leaf("Ant"))}{folder("Water", leaf("Cod"), folder("Deep", leaf("Eel")))}</ul>
    <script>onclick = e => {{ const item = e.target.closest('li');
      if (item.ariaExpanded) item.ariaExpanded = item.ariaExpanded == 'false';
      else post('keep', {{v: item.innerText}}) }}</script>"""

    def script(page, name):
        page.click("text=Land")
        page.click(f"text={name}")

    assert_kept(lesson("Keep {name}", html).teach(script, name="Ant"), "Eel")


def test_a_record_in_two_sections_is_a_stop(lesson):
    taught = lesson("Keep {name}", tabs()).teach(keep("text=South"), name="Cod")
    taught.site.pages["/"] = tabs(GROUPS | {"West": ["Ant", "Dab"]})
    assert_stops(taught, "Ant", "two sections")
    assert_stops(taught, "Dab", "two sections")


def test_a_section_that_the_task_names_is_not_left(lesson):
    html = tabs({"Customers": ["Ant"], "Suppliers": ["Bee", "Cod"], "Staff": ["Fox"]})
    taught = lesson("Keep the supplier {name}", html).teach(keep("text=Suppliers"), name="Cod")
    assert_stops(taught, "Ant")
    assert_kept(taught, "Bee")


def test_a_search_sends_nothing_for_a_button_beside_the_tabs(lesson):
    more = """<button onclick="post('wipe')">Leeren</button>"""
    taught = lesson("Keep {name}", tabs(role="", more=more)).teach(keep("text=South"), name="Cod")
    assert_stops(taught, "Yak")


def test_a_search_follows_no_link_that_gives_an_order(lesson):
    def html(query):
        return linked_tabs(query).replace("</p>", " <a href=?in=delete>Leeren</a></p>")

    taught = lesson("Keep {name}", {"/": html}).teach(keep("text=South"), name="Cod")
    assert_stops(taught, "Yak")
    assert "GET /?in=delete" not in taught.site.requests
