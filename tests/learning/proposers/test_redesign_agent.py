"""An old skill's steps are taken on pages that have changed, in one run and with no model."""

from evoskill.learning.proposers.redesign.agent import MigrationAgent, MigrationNotes
from evoskill.providers.text_encoder import LexicalEncoder
from tests.support.teaching import stored_run


def followed(taught, pages, notes=None, **params):
    taught.site.pages = pages
    taught.library._store.skills.retire(taught.stored.id, "so that only the follower acts")
    follower = MigrationAgent(taught.stored.skill, LexicalEncoder(), notes or MigrationNotes(), ())
    return follower, stored_run(taught.library, taught.replay(follower, **params))


def test_a_field_behind_a_tab_a_list_that_became_radios_and_a_new_question(lesson):
    old = """<label>Name <input id=n name=name></label>
    <label>Size <select id=s name=size><option>Tiny<option>Small<option>Large</select></label>
    <button onclick="post('save', {name: n.value, size: s.value})">Save</button>"""
    new = """<button role=tab>History</button><button role=tab onclick="p.hidden = false">Details</button>
    <div id=p hidden><label>Company <input id=n name=name></label></div>
    <label><input type=radio name=size value=S>Small</label><label><input type=radio name=size value=L>Large</label>
    <button onclick="d.showModal()">Save record</button>
    <dialog id=d><button onclick="d.close()">Cancel</button><button onclick="post('delete')">Yes, delete</button>
    <button onclick="post('v2/records', {title: n.value, size: $(':checked').value})">Confirm</button></dialog>"""

    def script(page, name, size):
        page.get_by_label("Name").fill(name)
        page.get_by_label("Size").select_option(size)
        page.get_by_text("Save").click()

    taught = lesson("Add {name} as {size}", old).teach(script, name="Ada Park", size="Small")
    followed(taught, {"/": new}, name="Bo Lind", size="Large")
    assert taught.site.writes == [("v2/records", {"title": "Bo Lind", "size": "L"})]


def test_a_dropped_page_a_later_page_and_the_menu_of_the_very_record(lesson):
    def table(heading, cell, *names):
        rows = "".join(f"<tr><td>{name}<td>{cell.replace('WHO', name)}" for name in names)
        return f"<h1>Staff</h1><table><thead><tr><th>{heading}<th>Actions</thead>{rows}</table>"

    archive = "<button onclick=\"post('archive', {who: 'WHO'})\">Archive</button>"
    menu = """<button aria-expanded=false onclick="m.innerHTML = '<button>Archive now</button>';
    m.firstChild.onclick = () => post('archive', {who: 'WHO'})">Options</button>"""
    old = {"/": "<a href=/staff>People</a>", "/staff": table("Name", archive, "Ada", "Bo")}

    def new(query):
        names = ("Cy Dunn", "Cy") if query else ("Ada", "Cyril")
        return table("Employee", menu, *names) + "<div id=m></div><a href=?p=2>Next</a>"

    def script(page, name):
        page.click("a")
        page.locator("tr", has_text=name).get_by_role("button").click()

    taught = lesson("Archive {name}", old).teach(script, name="Ada")
    followed(taught, {"/": new}, name="Cy")
    assert taught.site.writes == [("archive", {"who": "Cy"})]


def test_a_wrong_menu_is_closed_again_and_not_opened_in_the_next_run(lesson):
    old = "<button onclick=\"confirm('Sure?') && post('sync')\">Sync feeds</button>"
    new = """<details><summary>More actions</summary><button onclick="post('delete')">Delete feeds</button></details>
    <button aria-expanded=false onclick="t.hidden = false; this.after(t.content.cloneNode(true))">Tools</button>
    <template id=t><button onclick="confirm('Start now?') && post('sync')">Sync the feeds</button></template>"""

    def script(page):
        page.once("dialog", lambda dialog: dialog.accept())
        page.click("button")

    taught, notes = lesson("Sync", old).teach(script), MigrationNotes()
    for strays in (True, False):
        follower, run = followed(taught, {"/": new}, notes)
        opened = any(step.target and step.target.name == "More actions" for step in run.steps)
        assert (follower.met_dead_end, opened, taught.site.writes) == (
            strays,
            strays,
            [("sync", {})],
        )


def test_a_field_that_is_about_to_appear_is_awaited_before_anything_is_opened_for_it(lesson):
    form = """<label>Reason <input id=r name=reason></label>
    <button onclick="post('reject', {reason: r.value})">Send</button>"""
    old = f'<button onclick="f.hidden = false">Reject</button><div id=f hidden>{form}</div>'
    new = f"""<button onclick="d.showModal(); setTimeout(() => f.hidden = false, 500)">Reject</button>
    <dialog id=d><button aria-expanded=false onclick="d.close()">Help</button><div id=f hidden>{form}</div></dialog>"""

    def script(page, reason):
        page.get_by_text("Reject").click()
        page.get_by_label("Reason").fill(reason)
        page.get_by_text("Send").click()

    taught = lesson("Reject as {reason}", old).teach(script, reason="too late")
    follower, _ = followed(taught, {"/": new}, reason="over budget")
    assert taught.site.writes == [("reject", {"reason": "over budget"})]
    assert not follower.met_dead_end
