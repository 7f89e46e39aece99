"""Each entry is found in the commit, so that a page that sends something else is stopped."""

import json

import pytest

from evoskill.learning.errors import Unlearnable

JSON = {"Content-Type": "application/json"}


def editor(control, sent, language="en"):
    return f"""<script>document.documentElement.lang = '{language}'</script><h1>Ticket</h1>{control}
    <button onclick="post('save', {{{sent}}})">Save</button>"""


def save(page):
    page.get_by_role("button", name="Save").click()


def fill(page, value):
    page.get_by_label("Field").fill(value)
    save(page)


def choose(page, value):
    page.get_by_label("Field").select_option(label=value)
    save(page)


def tick(page, value):
    page.get_by_label(value).check()
    save(page)


INPUT, V = "<label>Field <input id=f></label>", "$('#f').value"
SELECT = "<label>Field <select id=f><option value=3>Low<option value=4>High<option value=5>Urgent</select></label>"
RADIOS = "".join(f"<label><input type=radio name=r value={n}>{name}</label>" for n, name in enumerate(("Low", "High", "Urgent"), 3))  # fmt: skip
RICH = "<div contenteditable id=f aria-label=Field></div>"
CASES = {
    "an option": (SELECT, choose, f"priority_id: +{V}", "High", "Urgent", {"priority_id": 5}, "priority_id: 4"),
    "a radio button": (RADIOS, tick, "level: $(':checked').value", "High", "Urgent", {"level": "5"}, "level: '4'"),
    "a day": (INPUT, fill, f"due: Date.parse({V})", "2031-03-25", "2031-04-03", {"due": 1932940800000}, f"due: Date.parse({V}) - 864e5"),
    "a local midnight": (INPUT, fill, f"due: new Date({V} + 'T00:00+02:00')", "2031-03-25", "2031-04-03", {"due": "2031-04-02T22:00:00.000Z"}, f"due: new Date({V} + 'T22:00Z')"),
    "a day in the order shown": (INPUT, fill, f"due: {V}.split('/').reverse().join('-')", "25/03/2031", "03/04/2031", {"due": "2031-04-03"}, "due: '2031-03-04'"),
    "a field with a token's name": (INPUT, fill, f"secretary: {V}", "Ann Lee", "Bob Ray", {"secretary": "Bob Ray"}, "secretary: 'Ann Lee'"),
    "an item among others": (INPUT, fill, f"tags: 'old,' + {V}", "sport", "urgent", {"tags": "old,urgent"}, "tags: 'old,non-urgent'"),
    "a short number": (INPUT, fill, f"uid: 2, n: +{V}", "2", "3", {"uid": 2, "n": 3}, "uid: 2, n: 2"),
    "cents": (INPUT, fill, f"price: Math.round({V} * 100)", "12.40", "7.05", {"price": 705}, f"price: parseInt({V}) * 100"),
    "a number": (INPUT, fill, f"sum: +{V}.replace(',', '')", "980", "1,250", {"sum": 1250}, f"sum: +{V}.replace(',', '.')"),
    "markup": (RICH, fill, "html: `<p>${$('#f').innerHTML}</p>`", "Open late", "Tea & cake", {"html": "<p>Tea &amp; cake</p>"}, "html: `<p>Old</p><p>${$('#f').innerHTML}</p>`"),
}  # fmt: skip


@pytest.mark.parametrize(
    ("control", "script", "sent", "first", "second", "stored", "faulty"), CASES.values(), ids=CASES
)
def test_an_entry_is_followed_into_its_encoding(
    lesson, control, script, sent, first, second, stored, faulty
):
    taught = lesson("Set it to {value}", editor(control, sent)).teach(script, value=first)
    assert (taught.replay(value=second).status, taught.site.writes) == (
        "success",
        [("save", stored)],
    )
    taught.site.pages["/"] = editor(control, faulty)
    assert (taught.replay(value=second).status, taught.site.writes) == ("failed", [])


def test_the_pages_language_says_what_a_point_means(lesson):
    taught = lesson("Setze {value}", editor(INPUT, f"sum: parseFloat({V})", "de")).teach(
        fill, value="980"
    )
    assert (taught.replay(value="1.250").status, taught.site.writes) == ("failed", [])


@pytest.mark.parametrize("sign", ["", "+"])
def test_a_switch_that_gives_no_state_is_not_turned_off(lesson, sign):
    switch = "<span id=w class='%s' style='cursor: pointer' onclick=\"classList.toggle('on')\">Alerts</span>"
    sent = f"notify: {sign}$('#w').matches('.on')"

    def script(page):
        page.get_by_text("Alerts").click()
        save(page)

    taught = lesson("Turn on alerts", editor(switch % "", sent)).teach(script)
    assert (taught.replay().status, taught.site.writes) == ("success", [("save", {"notify": True})])
    taught.site.pages["/"] = editor(switch % "on", sent)
    assert (taught.replay().status, taught.site.writes) == ("failed", [])


def test_a_choice_is_followed_through_a_review_step(lesson):
    first = f"<h1>Ticket</h1><form method=post action=/review>{SELECT.replace('id=f', 'name=level')}<button>Save</button></form>"
    review = "<h1>Review</h1><form method=post action=/api/file><input type=hidden name=level value=%s><button>Save</button></form>"

    def script(page, value):
        choose(page, value)
        page.get_by_text("Review").wait_for()
        save(page)

    taught = lesson("Set it to {value}", first)
    taught.site.on_post = lambda path, data: path == "/review" and (200, {}, review % data["level"])
    taught.teach(script, value="High").replay(value="Urgent")
    assert taught.site.writes == [("file", {"level": "5"})]
    taught.site.on_post = lambda path, data: path == "/review" and (200, {}, review % 4)
    assert (taught.replay(value="Urgent").status, taught.site.writes) == ("failed", [])


def test_an_entry_that_cannot_be_found_is_named(lesson):
    taught = lesson("Set it to {value}", editor(INPUT, f"blob: btoa({V})")).teach(
        fill, value="Plan"
    )
    assert taught.stored.skill.writes[0].untraced == ["Field"]
    assert taught.replay(value="Memo").status == "success"


@pytest.mark.parametrize("keys", [("alice", "bob"), ("17", "23")])
def test_a_field_name_may_hold_the_records_key(lesson, keys):
    rows = "".join(
        f"<tr><td><input type=checkbox name='pick[{key}]'><td>{name}" for key, name in zip(keys, ("alice", "bob"), strict=True)
    )  # fmt: skip
    html = f"<h1>Team</h1><form method=post action=/api/add><table><tr><th><th>Name{rows}</table><button>Save</button></form>"

    def script(page, name):
        page.get_by_role("row", name=name).get_by_role("checkbox").check()
        save(page)

    taught = lesson("Add {name} to the team", html).teach(script, name="alice")
    taught.replay(name="bob")
    assert taught.site.writes == [("add", {f"pick[{keys[1]}]": "on"})]


def test_every_item_of_a_list_must_be_in_the_commit(lesson):
    chips = """<label>Field <input onkeydown="if (event.key == 'Enter') { tags.push(value); value = ''; $('#c').append('#') }"></label>
    <p id=c></p><script>const tags = ['old']</script>"""

    def script(page, tags):
        for tag in tags:
            page.get_by_label("Field").fill(tag)
            page.keyboard.press("Enter")
        save(page)

    taught = lesson("Add the tags {tags[0]}, {tags[1]}", editor(chips, "tags")).teach(
        script, tags=["sport", "travel"]
    )
    taught.text = "Add the tags {tags[0]}, {tags[1]}, {tags[2]}"
    assert taught.replay(tags=["news", "food", "wine"]).status == "success"
    assert taught.site.writes == [("save", {"tags": ["old", "news", "food", "wine"]})]
    taught.site.pages["/"] = editor(chips, "tags: tags.slice(0, 3)")
    assert (taught.replay(tags=["news", "food", "wine"]).status, taught.site.writes) == (
        "failed",
        [],
    )


def test_a_key_that_the_server_made_is_bound_from_its_reply(lesson):
    html = f"""<h1>Ticket</h1>{INPUT}<button id=s>Save</button><script>$('#s').onclick = async () => {{
      const {{slug}} = await (await fetch('/new', {{method: 'POST'}})).json(); post('fill/' + KEY, {{text: {V}}}) }}</script>"""
    slugs = iter(["red-fox", "blue-jay", "grey-owl"])
    taught = lesson("File {value}", html.replace("KEY", "slug"))
    taught.site.on_post = lambda path, data: (
        path == "/new" and (201, JSON, json.dumps({"slug": next(slugs)}))
    )
    assert taught.teach(fill, value="Leak").replay(value="Fuse").status == "success"
    assert taught.site.writes == [("fill/blue-jay", {"text": "Fuse"})]
    taught.site.pages["/"] = html.replace("KEY", "'red-fox'")
    assert (taught.replay(value="Fuse").status, taught.site.writes) == ("failed", [])


def test_a_secret_that_was_typed_in_pieces_is_not_built_in(lesson):
    def script(page, code):
        page.get_by_label("First").fill(code[:3])
        page.get_by_label("Second").fill(code[3:])
        save(page)

    boxes = "<input id=a aria-label=First><input id=b aria-label=Second>"
    html = editor(boxes, "code: $('#a').value + $('#b').value")
    with pytest.raises(Unlearnable, match="in pieces"):
        lesson("Confirm it", html, secrets={"code": "738155"}).teach(script)
