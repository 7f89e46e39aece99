"""Skills that read rows, in a real browser."""

import json

import pytest

from evoskill import Library
from evoskill.learning.errors import Unlearnable
from tests.support.lists import COLUMNS, Orders, as_json, click_all, orders, paged, reported, table


@pytest.fixture(autouse=True)
def quickly(isolated, monkeypatch):
    monkeypatch.setenv("EVOSKILL_SCREENSHOTS", "false")
    monkeypatch.setenv("EVOSKILL_PATIENCE", "1")


def is_short(result, rows, why):
    assert (result.status, result.outputs) == ("failed", {"orders": rows, "incomplete": ["orders"]})
    assert "incomplete" in result.reason
    assert why in result.reason


def test_one_page_teaches_several_in_any_order_of_columns(lesson):
    site = Orders(lesson, paged, Paid=10).teach()
    assert site.lesson.stored.skill.steps[-1].column_names == ["Total", "Order"]
    site.data["Paid"][3:6] = [site.data["Paid"][3]] * 3
    site.gives_all("Paid")
    site.draw = lambda rows, query: table(rows, COLUMNS[::-1])
    site.gives_all("Paid")
    for columns in (COLUMNS[:3], (*COLUMNS, "Total")):
        site.draw = lambda rows, query, columns=columns: table(rows, columns)
        result = site.run("Paid")
        assert (result.status, result.outputs) == ("failed", {})
        assert 'one column "Total"' in result.reason


def test_a_read_that_stops_short_keeps_its_rows_and_is_no_success(lesson, tmp_path, page):
    site = Orders(lesson, paged, Open=6, Paid=10).teach(then=click_all("Next"))
    rows = reported(site.data["Paid"])
    with Library(tmp_path / "library", max_pages=2) as limited:
        for hooks in ({}, {"check": lambda task, page: True}):
            is_short(
                limited.wrap(None, **hooks).run(site.task("Paid"), page=page), rows[:8], "max_pages"
            )
        site.lesson.task_options = {"expect": {"text": "Orders"}}
        assert limited.wrap(None).run(site.task("Paid"), page=page).status != "success"
    site.lesson.task_options = {}
    site.draw = lambda rows, query: (500, {}, "Oops") if "p" in query else paged(rows, query)
    is_short(site.run("Paid"), rows[:4], "500")
    for below, why in {
        "<p>Showing 1 to 4 of 10": "there are 10",
        "<p>Only the first 4 are shown.": "the first 4",
        "<p><a href=/rest>The rest</a>": "may show more",
    }.items():
        site.draw = lambda rows, query, below=below: table(rows[:4]) + below
        is_short(site.run("Paid"), rows[:4], why)


def test_other_rows_and_other_tables_are_no_records(lesson):
    def draw(rows, query):
        group = "<tr><th colspan=4>Europe"
        total = "<tr><td>Total<td><td><td>$99.00<tfoot><tr><td>a<td>b<td>c<td>$99.00"
        ours = table(rows, more=total).replace("<tbody>", "<tbody>" + group)
        archive = table([dict.fromkeys(COLUMNS, "$1")] * 2) + "<a href=/older>Next</a>"
        return f"<h2>Current</h2>{ours}<h2>Archive</h2>{archive}"

    Orders(lesson, draw).teach().gives_all("Paid")


def test_a_list_is_empty_only_if_the_page_shows_that(lesson):
    site = Orders(lesson, paged).teach()
    for shown in (table([], more="<tr><td colspan=4>Nothing found"), "<p>No orders match."):
        site.draw = lambda rows, query, shown=shown: shown
        site.gives_all("Late")
    for shown in (table([], more="<tr><td colspan=4>Could not load"), "<p>No access to orders."):
        site.draw = lambda rows, query, shown=shown: shown
        result = site.run("Late")
        assert (result.status, result.outputs) == ("failed", {})


def each(rows, form):
    return "".join(form.format(**row) for row in rows)


LAYOUTS = {
    "aria": lambda rows: "<div role=grid><div role=row>"
    + "".join(f"<span role=columnheader>{name}</span> " for name in COLUMNS)
    + "</div>"
    + each(rows, "<div role=row>" + "".join(f"<span role=gridcell>{{{c}}}</span> " for c in COLUMNS) + "</div>")
    + "</div>",
    "boxes": lambda rows: "<style>.top, .line {display: flex} .top *, .line * {width: 9em}</style><div class=top>"
    + "".join(f"<div>{name}</div>" for name in COLUMNS)
    + "</div><div>"
    + each(rows, "<div class=line>" + "".join(f"<div>{{{c}}}</div>" for c in COLUMNS) + "</div>")
    + "</div>",
    "css grid": lambda rows: "<div style='display: grid; grid-template-columns: repeat(4, 9em)'>"
    + "".join(f"<b>{name}</b>" for name in COLUMNS)
    + each(rows, "".join(f"<div>{{{c}}}</div>" for c in COLUMNS))
    + "</div>",
    "cards": lambda rows: "<div class=all>"
    + each(rows, "<div class=order><h3>Order #{Order}</h3><p>{Customer}</p><span class='tag {Status}'>{Status}</span><dl><dt>Sum<dd>{Total}</dl></div>")
    + "</div>",
    "split": lambda rows: table([]) + "<table>" + each(rows, "<tr>" + "".join(f"<td>{{{c}}}" for c in COLUMNS)) + "</table>",
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_grids_and_cards(lesson, layout):
    def report(rows):
        return [{"id": int(r["Order"]), "who": r["Customer"], "amount": float(r["Total"][1:])} for r in rows]  # fmt: skip

    site = Orders(lesson, lambda rows, query: paged(rows, query, draw=LAYOUTS[layout]))
    site.teach(report).gives_all("Paid", report)


def test_a_flat_list(lesson):
    def report(rows):
        return [row["Customer"] for row in rows]

    site = Orders(lesson, lambda rows, query: f"<ul>{each(rows, '<li>{Customer}')}</ul>")
    site.teach(report).gives_all("Paid", report)
    assert site.lesson.stored.skill.steps[-1].column_names == []
    site.draw = lambda rows, query: "<ul><li>No results</ul>"
    assert site.run("Late").outputs == {}


ADD = """<script>let at = 0, busy = false;
const add = rows => $('tbody').insertAdjacentHTML('beforeend',
  rows.map(row => `<tr style="height: 90px"><td>${Object.values(row).join('<td>')}`).join(''));
const status = new URLSearchParams(location.search).get('status');
</script>"""


def test_load_more_by_post_is_a_lookup(lesson):
    more = """<button id=more onclick="load()">Load more</button><script>
    const load = () => fetch('/orders', {method: 'POST', body: JSON.stringify({status, at})})
      .then(reply => reply.json()).then(([rows, left]) => { add(rows); at += 2; left || $('#more').remove() });
    if (status) load()</script>"""
    site = Orders(lesson, lambda rows, query: table([]) + ADD + more)
    site.site.on_post = lambda path, asked: as_json(
        [(rows := site.data[asked["status"]])[asked["at"] :][:2], len(rows) > asked["at"] + 2]
    )
    site.teach(then=lambda page: (page.wait_for_timeout(200), click_all("Load more")(page)))
    assert site.lesson.stored.skill.writes == []
    site.gives_all("Paid")


def test_a_pager_is_found_behind_a_dialog_and_may_only_look_disabled(lesson):
    def draw(rows, query):
        listed = paged(rows, query)
        dimmed = "" if "Next" in listed else "<span class=disabled><a href=#>Next</a></span>"
        return f"{listed}{dimmed}<div role=dialog style='position: fixed; right: 0; top: 0'><button>Chat</button></div>"

    Orders(lesson, draw).teach().gives_all("Paid")


def test_a_pager_that_would_write_is_held(lesson):
    site = Orders(lesson, paged).teach()
    site.draw = lambda rows, query: (
        table(rows[:4]) + "<button onclick=\"post('archive')\">Next</button>"
    )
    is_short(site.run("Paid"), reported(site.data["Paid"][:4]), "not known to be a lookup")
    assert site.site.writes == []


def test_infinite_scroll(lesson):
    scroll = """<script>const load = () => { busy = true; fetch(`/rows?status=${status}&at=${at}`)
      .then(reply => reply.json()).then(rows => setTimeout(() => { add(rows); at += 12; busy = rows.length < 12 }, at && 400)) };
    onscroll = () => !busy && scrollY + innerHeight > document.body.scrollHeight - 20 && load();
    if (status) load()</script>"""

    def rows(query):
        return as_json(site.data[query["status"]][int(query["at"]) :][:12])

    site = Orders(lesson, lambda rows, query: table([]) + ADD + scroll, {"/rows": rows}, Paid=30)
    site.teach(then=lambda page: page.wait_for_timeout(200)).gives_all("Paid")


def virtual(rows, query):
    return f"""<div id=view style="height: 300px; overflow: auto"><div class=rows style="position: relative; height: {len(rows) * 30}px"></div></div>
    <script>const data = {json.dumps(rows)}, pool = data.slice(0, 13).map(() => $('.rows').appendChild(document.createElement('div')));
    const draw = () => {{ const first = Math.min(Math.floor($('#view').scrollTop / 30), data.length - pool.length);
      for (let n = first; n < first + pool.length; n++) {{ const row = pool[n % pool.length];
        row.className = 'line'; row.style = `position: absolute; height: 30px; top: ${{n * 30}}px`;
        row.innerHTML = `<span class=id>${{data[n].Order}}</span> <span class=sum>${{data[n].Total}}</span>`; }} }};
    $('#view').onscroll = () => setTimeout(draw, 30); draw()</script>"""


def test_a_virtual_list_with_recycled_and_equal_rows(lesson):
    site = Orders(lesson, virtual, Open=30, Paid=70)
    with pytest.raises(Unlearnable, match="only a part of the list"):
        site.teach(lambda rows: reported(rows[:13]))
    site.teach(then=lambda page: page.evaluate("$('#view').scrollTop = 9999"))
    site.data["Paid"][20:45] = [site.data["Paid"][20]] * 25
    site.gives_all("Paid")


def test_rows_that_are_stale_after_a_filter_are_not_read(lesson):
    def draw(rows, query, delay=100):
        return f"""{table(orders("Open", 3) + orders("Paid", 5, 200))}<script>$('form').onsubmit = event => {{ event.preventDefault();
        setTimeout(() => [...$('tbody').rows].forEach(row => row.hidden = row.cells[2].textContent != $('input').value), {delay}) }}</script>"""

    site = Orders(lesson, draw).teach(then=lambda page: page.wait_for_timeout(300))
    site.draw = lambda rows, query: draw(rows, query, 600)
    site.gives_all("Paid")
    site.draw = lambda rows, query: draw(rows, query, 60_000)
    result = site.run("Paid")
    assert (result.status, result.outputs) == ("failed", {})
    assert "rows that it had before" in result.reason


def test_a_page_with_more_elements_than_a_screen_keeps(lesson):
    site = Orders(lesson, lambda rows, query: paged(rows, query, 1100), Paid=1103)
    site.teach().gives_all("Paid")


@pytest.mark.parametrize(
    ("count", "report", "why"),
    [
        (4, lambda rows: reported(rows[:3]), "has 3 rows where the list has 4"),
        (6, lambda rows: reported(rows[:4]), 'link "Next" leads on'),
        (3, lambda rows: reported(rows[::-1]), "in their order"),
        (0, reported, "has no rows"),
    ],
)
def test_a_part_of_a_list_teaches_nothing(lesson, count, report, why):
    with pytest.raises(Unlearnable, match=why) as raised:
        Orders(lesson, paged, Open=count).teach(report)
    assert raised.value.remedy


@pytest.mark.parametrize(
    ("sign", "why"),
    [
        ("<a href='?p=2'>Earlier orders</a>", "is new beside it"),
        ("<p>Too many to show here.</p>", "cut off"),
    ],
)
def test_a_full_page_with_something_new_above_it_is_not_the_whole_list(lesson, sign, why):
    def draw(rows, query):
        return sign * (len(rows) > 10) + table(rows[:10])

    site = Orders(lesson, draw, Paid=12, Late=10).teach()
    is_short(site.run("Paid"), reported(site.data["Paid"][:10]), why)
    site.gives_all("Late")


def test_a_title_is_read_without_its_badge(lesson):
    def draw(rows, query):
        card = "<li><h3>{Order} <span class=badge>{Status}</span></h3><p>{Total}</p>"
        return f"<ul class=orders>{''.join(card.format(**row) for row in rows)}</ul>"

    Orders(lesson, draw).teach().gives_all("Paid")


def test_an_arrow_with_any_name_after_the_numbers_turns_a_page(lesson):
    def draw(rows, query):
        pages = json.dumps([table(rows[at : at + 4]) for at in range(0, len(rows), 4)])
        numbers = "".join(
            f"<button onclick=go({n})>{n + 1}</button>" for n in range(-(-len(rows) // 4))
        )
        return f"""<div id=list></div><ul style='display: flex; list-style: none'><li>{numbers}
        <li><button id=on onclick=go(at+1)>right</button></ul><script>const pages = {pages}; let at;
        function go(n) {{ list.innerHTML = pages[at = n] || ''; on.disabled = n >= pages.length - 1 }}
        go(0)</script>"""

    Orders(lesson, draw, Open=6, Paid=10).teach(then=click_all("right")).gives_all("Paid")


def test_a_virtual_list_that_loads_late_at_its_end(lesson):
    def draw(rows, query):
        return f"""<div id=port style='height: 400px; overflow: auto'>
        <div id=box class=rows style='position: relative'></div></div><script>
        const rows = {json.dumps(rows)}; let loaded = Math.min(rows.length, 15), timer;
        function draw() {{
          const first = Math.floor(port.scrollTop / 40);
          box.style.height = loaded * 40 + 'px';
          box.innerHTML = rows.slice(0, loaded).map((row, at) => `<div class=row style="position: absolute;
            height: 40px; top: ${{at * 40}}px"><b>${{row.Order}}</b> <i>${{row.Total}}</i></div>`)
            .slice(first, first + 15).join('');
        }}
        port.onscroll = () => {{
          draw(); clearTimeout(timer);
          timer = setTimeout(() => {{ loaded = rows.length; draw() }}, 600);
        }};
        draw()</script>"""

    Orders(lesson, draw, Paid=19).teach().gives_all("Paid")


def test_a_grid_that_only_answers_the_wheel(lesson):
    def draw(rows, query):
        windows = [table(rows[at : at + 9]) for at in range(0, max(len(rows) - 6, 1), 3)]
        return f"""<div id=box></div><script>const windows = {json.dumps(windows)};
        (box.onwheel = () => {{ if (windows.length) box.innerHTML = windows.shift() }})()</script>"""

    Orders(lesson, draw, Paid=15).teach().gives_all("Paid")
