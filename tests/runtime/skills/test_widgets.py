"""Each widget is used once by an agent, and then by the skill alone with another value."""

from pathlib import Path

import pytest

from evoskill.learning.errors import Unlearnable
from tests.support.site import HEAD
from tests.support.teaching import centre, click

SAVE = "<button onclick=\"post('save', {v: %s})\">Save</button>"


def save(page):
    page.get_by_role("button", name="Save").click()


def assert_saved(taught, value, **params):
    result = taught.replay(**params)
    assert (result.status, taught.site.writes) == ("success", [("save", {"v": value})]), result
    assert result.agent_calls == 0


def test_native_select(lesson):
    html = "<label>Size <select id=s><option>Small<option>Medium<option>Large</select></label>"

    def script(page, size):
        page.get_by_label("Size").select_option(label=size)
        save(page)

    taught = lesson("Choose the size {size}", html + SAVE % "$('#s').value")
    taught.teach(script, size="Medium")
    assert_saved(taught, "Large", size="Large")
    assert "no single option" in taught.replay(size="Huge").reason
    assert taught.site.writes == []


def test_custom_dropdown_of_plain_divs(lesson):
    html = """<style>.pick, .pick-item { cursor: pointer }</style><span>Team</span>
    <div class=pick id=p role=combobox onclick="$('#m').hidden = false">None</div>
    <div id=m hidden><div class=pick-item>Red team</div><div class=pick-item>Red</div>
    <div class=pick-item>Blue</div></div><script>
    $('#m').onclick = e => { $('#p').innerText = e.target.innerText; $('#m').hidden = true }</script>"""

    def script(page, team):
        page.click("#p")
        page.get_by_text(team, exact=True).click()
        save(page)

    taught = lesson("Join {team}", html + SAVE % "$('#p').innerText").teach(script, team="Blue")
    assert_saved(taught, "Red", team="Red")


def pasted_then_end(field, text):
    field.fill(text)
    field.press("End")


@pytest.mark.parametrize(
    "enter", [lambda field, text: field.press_sequentially(text), pasted_then_end]
)
def test_autocomplete_that_listens_for_keys(lesson, enter):
    html = """<label>Town <input id=t onkeyup="setTimeout(suggest, 200)"></label><ul id=u></ul><script>
    const suggest = () => $('#u').innerHTML = ['East Bath', 'Bath', 'Leeds']
      .filter(n => n.includes($('#t').value)).map(n => `<li role=option>${n}</li>`).join('');
    $('#u').onclick = e => { window.town = e.target.innerText; $('#u').innerHTML = '' }</script>"""

    def script(page, town):
        enter(page.get_by_label("Town"), town)
        page.get_by_role("option", name=town).click()
        save(page)

    taught = lesson("Move to {town}", html + SAVE % "window.town").teach(script, town="Leeds")
    assert_saved(taught, "Bath", town="Bath")


def test_masked_input(lesson):
    html = r"""<label>Phone <input id=p oninput="this.value = this.value.replace(/\D/g, '')
      .replace(/^(\d{3})(\d)/, '($1) $2').replace(/(\d{3})(\d{1,4})$/, '$1-$2')"></label>"""

    def script(page, phone):
        page.get_by_label("Phone").press_sequentially(phone)
        save(page)

    taught = lesson("Store {phone}", html + SAVE % "$('#p').value").teach(
        script, phone="5550102030"
    )
    assert_saved(taught, "(555) 987-6543", phone="5559876543")


def test_rich_text(lesson):
    html = '<div id=e contenteditable aria-label=Notes style="min-height:40px"><p>Draft</p></div>'

    def script(page, note):
        page.get_by_label("Notes").fill(note)
        save(page)

    taught = lesson("Note {note}", html + SAVE % "$('#e').innerText.trim()")
    assert_saved(
        taught.teach(script, note="call back"), "<b>不要</b> & 'x'", note="<b>不要</b> & 'x'"
    )


def test_native_date_input_from_a_date_in_words(lesson):
    def script(page, day):
        page.get_by_label("Due").fill("2031-03-04")
        save(page)

    taught = lesson(
        "Due on {day}", "<label>Due <input id=d type=date></label>" + SAVE % "$('#d').value"
    )
    assert_saved(taught.teach(script, day="March 4, 2031"), "2030-11-28", day="November 28, 2030")


CALENDAR = """<label>Due <input id=d readonly onclick="draw()"></label><div id=c></div><script>
let month = new Date(2030, 0, 1);
const turn = by => { month = new Date(month.getFullYear(), month.getMonth() + by, 1); draw() };
function draw() {
  const days = Array.from({length: 42}, (_, i) => new Date(month.getFullYear(), month.getMonth(), i - 3));
  $('#c').innerHTML = `<button onclick="turn(-1)">Previous</button>
    <span>${month.toLocaleString('en', {month: 'long', year: 'numeric'})}</span>
    <button onclick="turn(1)">Next</button><div>${days.map(d =>
    `<a href=# data-day="${d.toLocaleDateString('sv')}">${d.getDate()}</a> `).join('')}</div>`;
}
$('#c').onclick = e => { if (e.target.dataset.day) {
  e.preventDefault(); $('#d').value = e.target.dataset.day; $('#c').innerHTML = '' } }</script>"""


def test_date_picker_turns_to_another_month(lesson):
    def script(page, day):
        page.get_by_label("Due").click()
        page.get_by_role("button", name="Next").click()
        page.click(f"[data-day='{day}']")
        save(page)

    taught = lesson("Due on {day}", CALENDAR + SAVE % "$('#d').value").teach(
        script, day="2030-02-10"
    )
    assert_saved(taught, "2029-10-29", day="2029-10-29")


@pytest.mark.parametrize(
    "menu",
    [
        """<style>.sub { display: none } .top:hover .sub { display: block }</style>
        <ul><li class=top><a href=#>Tools</a><ul class=sub><li><button id=b>Archive</button></ul></ul>""",
        """<a href=# onmouseover="if (!$('#b')) $('#out').innerHTML = '<ul><li><button id=b>Archive</button></ul>'"
        >Tools</a><div id=out></div>""",
    ],
    ids=["css", "script"],
)
def test_hover_menu(lesson, menu):
    html = f"""<p><label>Box <input id=n></label></p>{menu}<script>
    onclick = e => e.target.id == 'b' && post('save', {{v: $('#n').value}})</script>"""

    def script(page, box):
        page.get_by_label("Box").fill(box)
        page.get_by_text("Tools").hover()
        page.get_by_role("button", name="Archive").click()

    taught = lesson("Archive {box}", html).teach(script, box="North")
    taught.page.mouse.move(600, 600)
    assert_saved(taught, "South", box="South")


def test_buttons_that_fade_in_are_awaited_before_paging_on(lesson):
    def listing(query, delay=0):
        names = ("Cod", "Dab") if query else ("Ant", "Bee")
        rows = "".join(
            f"""<tr><td>{name}<td><button onclick="post('save', {{v: '{name}'}})">Keep</button>"""
            for name in names
        )
        return f"""<style>button {{opacity: 0}} .shown button {{opacity: 1}}</style><script>
        onmouseover = e => setTimeout(() => e.target.closest('tr')?.classList.add('shown'), {delay})
        </script><table><tr><th>Name<th>Do{rows}</table>{"" if query else "<a href=?p=2>Next</a>"}"""

    def script(page, name):
        page.click("text=Next")
        page.hover(f"tr:has-text('{name}') button")
        page.wait_for_selector(".shown")
        page.click(f"tr:has-text('{name}') button")

    taught = lesson("Keep {name}", {"/": listing}).teach(script, name="Dab")
    assert "page" in taught.stored.skill.steps[0].seek
    taught.site.pages["/"] = lambda query: listing(query, delay=300)
    taught.page.mouse.move(600, 600)
    assert_saved(taught, "Bee", name="Bee")


def icon_rows(icons):
    shapes = {"star": "M0 0L9 9H0Z", "flag": "M0 0H9V9Z"}
    buttons = "".join(
        f"""<button onclick="post('{"save" if icon == "star" else "flag"}',
        {{v: this.closest('tr').cells[0].innerText}})"><svg width=9 height=9><path d="{shapes[icon]}"/></svg></button>"""
        for icon in icons
    )
    return (
        "<table>" + "".join(f"<tr><td>{name}<td>{buttons}" for name in ("Ant", "Bee")) + "</table>"
    )


def test_icon_only_controls_are_known_by_their_look(lesson):
    def script(page, name):
        page.get_by_role("row", name=name).get_by_role("button").first.click()

    taught = lesson("Star {name}", icon_rows(["star", "flag"])).teach(script, name="Ant")
    taught.site.pages["/"] = icon_rows(["flag", "star"])
    assert_saved(taught, "Bee", name="Bee")
    taught.site.pages["/"] = icon_rows(["flag"])
    assert (taught.replay(name="Bee").status, taught.site.writes) == ("failed", [])


def test_upload_through_a_hidden_input(lesson, tmp_path):
    for name in ("a.txt", "报告.txt"):
        (tmp_path / name).write_text(f"in {name}", encoding="utf-8")
    html = """<label>Attach <input id=f type=file hidden></label>
    <button onclick="$('#f').files[0].text().then(v => post('save', {v}))">Save</button>"""

    def script(page, file):
        page.set_input_files("#f", file)
        save(page)

    taught = lesson("Upload {file}", html).teach(script, file=str(tmp_path / "a.txt"))
    assert_saved(taught, "in 报告.txt", file=str(tmp_path / "报告.txt"))
    assert "there is none" in taught.replay(file=str(tmp_path / "none.txt")).reason


def test_download_is_kept_and_returned(lesson):
    def report(query):
        headers = {"Content-Disposition": f"attachment; filename={query['q']}.csv"}
        return 200, headers | {"Content-Type": "text/csv"}, f"for {query['q']}"

    html = "".join(f"<li><a href='/report?q={q}'>{q}</a>" for q in ("May", "June"))

    def script(page, month):
        with page.expect_download():
            page.get_by_role("link", name=month).click()

    taught = lesson("Download {month}", {"/": html, "/report": report}).teach(script, month="May")
    result = taught.replay(month="June")
    assert result.status == "success", result
    assert Path(result.outputs["downloads"][0]).read_text() == "for June"


FORM = "<label>Name <input id=n></label>" + SAVE % "$('#n').value"


def test_frame_of_another_origin(lesson, serve):
    inner = serve({"/": FORM})
    outer = (
        f"{FORM}<p><iframe src='{inner.url.replace('127.0.0.1', 'localhost')}' height=200></iframe>"
    )

    def script(page, name):
        page.frame_locator("iframe").get_by_label("Name").fill(name)
        page.frame_locator("iframe").get_by_role("button").click()

    taught = lesson("Name it {name}", outer).teach(script, name="Ada")
    inner.reset()
    assert taught.replay(name="Bo").status == "success"
    assert (inner.writes, taught.site.writes) == ([("save", {"v": "Bo"})], [])


def test_nested_shadow_dom_with_slots(lesson):
    html = """<x-card>Save</x-card><script>
    const outer = $('x-card').attachShadow({mode: 'open'});
    outer.innerHTML = '<div></div><button><slot></slot></button>';
    const inner = outer.firstChild.attachShadow({mode: 'open'});
    inner.innerHTML = '<label>Name <input></label>';
    outer.lastChild.onclick = () => post('save', {v: inner.querySelector('input').value})</script>"""

    def script(page, name):
        page.get_by_label("Name").fill(name)
        save(page)

    assert_saved(lesson("Name it {name}", html).teach(script, name="Ada"), "Bo", name="Bo")


def test_new_tab_that_closes_itself(lesson):
    popup = """<h1>Editor</h1><label>Name <input id=n></label>
    <button onclick="opener.chosen($('#n').value); window.close()">Use</button>"""
    html = f"""<button onclick="window.open('/edit')">Edit</button><p id=o></p>{SAVE % "$('#o').innerText"}
    <script>window.chosen = name => $('#o').innerText = name</script>"""

    def script(page, name):
        with page.expect_popup() as opened:
            page.get_by_role("button", name="Edit").click()
        opened.value.get_by_label("Name").fill(name)
        with opened.value.expect_event("close"):
            opened.value.get_by_role("button").click(no_wait_after=True)
        save(page)

    taught = lesson("Name it {name}", {"/": html, "/edit": popup}).teach(script, name="Ada")
    assert_saved(taught, "Bo", name="Bo")


def test_prompt_is_answered_and_only_the_learned_question(lesson):
    html = """<button onclick="const v = prompt('%s'); v && post('save', {v})">Rename</button>"""

    def script(page, name):
        page.once("dialog", lambda dialog: dialog.accept(name))
        page.get_by_role("button").click()

    taught = lesson("Rename it to {name}", html % "New name?").teach(script, name="Ada")
    assert_saved(taught, "Bo", name="Bo")
    taught.site.pages["/"] = html % "Rename all 90 files to?"
    assert "Rename all 90 files" in taught.replay(name="Bo").reason
    assert taught.site.writes == []


VIRTUAL = """<div id=w style="height:200px;overflow:auto;position:relative"><div style="height:9000px"></div>
<ul id=l style="position:absolute;margin:0"></ul></div><script>
const draw = () => { const first = Math.floor($('#w').scrollTop / 30); $('#l').style.top = first * 30 + 'px';
  $('#l').innerHTML = Array.from({length: 8}, (_, i) => `<li style="height:30px"><span>Part ${first + i}</span>
  <button onclick="post('save', {v: 'Part ${first + i}'})">Pick</button>`).join('') };
$('#w').onscroll = draw; draw()</script>"""


def test_virtual_list_in_an_inner_scroller(lesson):
    def script(page, part):
        page.get_by_role("listitem").filter(has_text=part).get_by_role("button").click()

    assert_saved(
        lesson("Pick {part}", VIRTUAL).teach(script, part="Part 3"), "Part 41", part="Part 41"
    )


def numbered_pages(query):
    n = int(query.get("p", 1))
    rows = "".join(
        f"<tr><td>Part {i}<td><button onclick=\"post('save', {{v: 'Part {i}'}})\">Pick</button>"
        for i in range(3 * n, 3 * n + 3)
    )
    pager = " ".join(
        f"<span>{i}</span>" if i == n else f"<a href=?p={i}>{i}</a>" for i in range(1, 5)
    )
    return f"<h1>Parts</h1><table><tr><th>Part<th>{rows}</table><p>{pager}</p>"


def test_pager_of_numbers_alone(lesson):
    def script(page, part):
        page.get_by_role("link", name="2").click()
        page.get_by_role("row", name=part).get_by_role("button").click()

    taught = lesson("Pick {part}", numbered_pages).teach(script, part="Part 7")
    assert_saved(taught, "Part 13", part="Part 13")
    assert_saved(taught, "Part 4", part="Part 4")
    assert (taught.replay(part="Part 99").status, taught.site.writes) == ("failed", [])


def test_next_that_opens_another_record_is_not_paging(lesson):
    def order(n, part):
        return f"""<h1>Order {n}</h1><table><tr><td>{part}<td>
        <button onclick="post('save', {{v: {n}}})">Pick</button></table><a href=/order/2>Next</a>"""

    def script(page, part):
        page.get_by_role("button").click()

    taught = lesson("Pick {part}", {"/": order(1, "Bolt"), "/order/2": order(2, "Nut")})
    result = taught.teach(script, part="Bolt").replay(part="Nut")
    assert (result.status, taught.site.writes) == ("failed", [])


def test_plain_form_post_with_enter_and_a_redirect(lesson):
    html = "<form method=post action=/add><label>Name <input name=n></label><button>Add</button></form>"
    taught = lesson("Add {name}", {"/": html, "/list": "<h1>People</h1>"})
    posted = []
    taught.site.on_post = lambda path, data: posted.append(data) or (302, {"Location": "/list"}, "")

    def agent(episode):
        click(episode, "input")
        episode.act({"kind": "type", "text": episode.task.params["name"] + "\n"})

    assert taught.teach_by(agent, name="Ada").replay(name="Bo & Co").status == "success"
    assert posted == [{"n": "Ada"}, {"n": "Bo & Co"}]
    taught.site.on_post = lambda path, data: (200, {}, f"{HEAD}<p class=error>Taken</p>{html}")
    assert taught.replay(name="Cy").status == "failed"


def test_other_viewport_zoom_and_pixel_ratio(lesson, browser):
    def script(page, name):
        page.get_by_label("Name").fill(name)
        save(page)

    html = FORM.replace("<button", "<p style='height:500px'></p><button")
    taught = lesson("Name it {name}", html).teach(script, name="Ada")
    taught.site.pages["/"] = "<style>html { zoom: 1.25 }</style>" + html
    with browser.new_context(
        viewport={"width": 420, "height": 380}, device_scale_factor=2
    ) as small:
        taught.page = small.new_page()
        assert_saved(taught, "Bo", name="Bo")


def drag(episode):
    episode.act({"kind": "drag", **centre(episode, "#a"), "to_x": 300, "to_y": 300})


def drag_directly(episode):
    episode.page.drag_and_drop("#a", "canvas")


@pytest.mark.parametrize(
    ("agent", "why"),
    [(drag, "drag"), (drag_directly, "drag"), (lambda episode: click(episode, "canvas"), "canvas")],
)
def test_what_cannot_be_replayed_refuses_the_whole_skill(lesson, agent, why):
    html = "<div id=a draggable=true>Card</div><canvas></canvas>" + SAVE % "1"

    def then_save(episode):
        agent(episode)
        save(episode.page)

    with pytest.raises(Unlearnable, match=why):
        lesson("Move the card", html).draft(then_save)


def test_a_demonstration_by_keyboard(lesson):
    def script(page, name):
        page.get_by_label("Name").press_sequentially(name)
        page.keyboard.press("Tab")
        page.keyboard.press("Space")

    assert_saved(lesson("Name it {name}", FORM).teach(script, name="Ada"), "Bo", name="Bo")


def test_a_list_that_follows_its_search_box_is_waited_for(lesson):
    html = """<label>Search <input oninput="clearTimeout(window.t); window.t = setTimeout(() => {
      history.replaceState({}, '', '?q=' + this.value); $('a').search = '?sort=name&q=' + this.value }, 500)">
    </label><a href=?sort=name>Sort</a>"""

    def script(page, word):
        page.get_by_label("Search").fill(word)
        page.wait_for_url("**q=*")
        page.get_by_role("link").click()

    taught = lesson("List {word} by name", html).teach(script, word="bolts")
    assert taught.replay(word="nuts").status == "success"
    assert taught.page.url.endswith("?sort=name&q=nuts")


def test_a_dialog_that_fades_in_from_under_its_backdrop(lesson):
    html = """<button onclick="d.hidden = b.hidden = false; setTimeout(() => { b.hidden = true; d.style.opacity = 1 }, 400)">New</button>
    <div id=d role=dialog hidden style="opacity: 0"><label>Name <input id=n></label>
    <button id=s onclick="post('save', {name: n.value})">Save</button></div>
    <div id=b hidden style="position: fixed; inset: 0"></div>"""

    def script(page, name):
        page.get_by_text("New").click()
        page.wait_for_selector("#b", state="hidden")
        page.fill("#n", name)
        page.click("#s")

    taught = lesson("Add {name}", html).teach(script, name="Ada Park")
    taught.replay(name="Bo Lind")
    assert taught.site.writes == [("save", {"name": "Bo Lind"})]
