"""A driver stops its own click if the page has moved under it, and then clicks again."""

import pytest

from evoskill import Task
from evoskill.learning.compiler.clean import clean_trajectory

SLIDING = """<button id=pick style="position:fixed;left:200px;top:100px;width:200px"
 onclick="log('Pick')">Pick</button>{under}<p id=rows></p>
<script>
const heard = [], log = name => heard.push(name);
pick.addEventListener('mousemove', () => {{
  pick.style.left = '600px';
  setTimeout(() => rows.textContent = 'Loaded', 10);
}}, {{once: true}});
</script>"""
OTHER = """<button style="position:fixed;left:200px;top:100px;width:200px;z-index:-1"
 onclick="log('Archive')">Archive</button>"""


def clicks(library, serve, page, html, drive):
    url = serve({"/": html}).url

    def agent(episode):
        page.goto(f"{url}?again")  # so that the recorder hears each event before the driver does
        drive()

    run = library._store.runs.get(library.wrap(agent).run(Task("Pick", url), page=page).run_id)
    return [op.target.name for op in clean_trajectory(run, {}) if op.kind == "click"]


@pytest.mark.parametrize("under", ["", OTHER], ids=["on nothing", "on another control"])
def test_a_click_that_never_reached_the_page_is_not_learned(library, serve, page, under):
    html = SLIDING.format(under=under)
    learned = clicks(library, serve, page, html, page.locator("#pick").click)
    assert learned == page.evaluate("heard") == ["Pick"]


def test_a_trial_click_is_not_learned(library, serve, page):
    def drive():
        page.get_by_text("Archive").click(trial=True)
        page.get_by_text("Pick").click()

    html = "<button>Archive</button><button onclick=\"this.after('Picked')\">Pick</button>"
    assert clicks(library, serve, page, html, drive) == ["Pick"]


@pytest.mark.parametrize("hearer", ["window", "document"])
def test_a_click_that_the_page_keeps_to_itself_is_learned(library, serve, page, hearer):
    html = f"""<button>Pick</button><script>{hearer}.addEventListener('pointerdown', event => {{
      event.stopImmediatePropagation(); event.target.after('Picked') }}, true)</script>"""
    assert clicks(library, serve, page, html, page.get_by_text("Pick").click) == ["Pick"]
