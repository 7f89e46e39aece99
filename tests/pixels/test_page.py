"""Pages with the DOM off, and canvases, judged by what the server has stored."""

import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.pixels.demonstrator import Demonstrator, Do
from evoskill import Library, Sandbox, Task

NAMES = [
    f"{tree} {trade}"
    for tree in ("Alder", "Birch", "Cedar", "Hazel", "Maple", "Rowan")
    for trade in ("Dairy", "Books", "Energy", "Garage")
]
TABLE = """<style>table {{ border-collapse: collapse }} td, th {{ border: 1px solid #ccc; padding: 12px }}
input, button {{ padding: 6px 12px; font: inherit }}</style>
<h1>供应商 Suppliers</h1><p>Note: <input id=note></p><table><tr><th>Name<th>Parent<th>Action{}</table>"""
ROW = """<tr><td>{0}<td>{1}<td><button onclick="post('flag', {{who: '{0}', note: $('#note').value}})">Flag</button>"""
CANVAS = """<h1>Board</h1><canvas id=c width=400 height=200></canvas><script>
const names = ['Alder', 'Birch', 'Cedar', 'Hazel'].sort(() => location.search ? -1 : 1), pen = $('#c').getContext('2d');
pen.font = '15px sans-serif';
names.forEach((name, i) => pen.fillText(name, 30, 30 + 40 * i));
$('#c').onclick = e => post('pick', {who: names[Math.floor(e.offsetY / 40)]});
</script>"""


def table(names):
    return TABLE.format("".join(map(ROW.format, names, reversed(names))))


def learn(library, site, agent, task_for, values, stored):
    def check(task, page):
        return site.writes == [stored(task)]

    return library.learn(
        Sandbox(reset=site.reset, check=check, tasks=list(map(task_for, values))),
        agent=agent,
        approve=lambda request: True,
    )


@pytest.mark.long
def test_with_the_dom_off_a_row_is_found_further_down_and_never_guessed(
    tmp_path, serve, browser, chinese_font
):
    site = serve({"/": table(NAMES)})

    def flagging(name):
        note = f"备注 {name[:3]}-10"
        return Task(f'Flag "{name}" with "{note}"', site.url, {"name": name, "note": note})

    def stored(task):
        return "flag", {"who": task.params["name"], "note": task.params["note"]}

    agent = Demonstrator(
        lambda _: [Do("fill", "Note", "{note}"), Do("click", "Flag", row="{name}")]
    )
    with Library(tmp_path / "library", dom=False, encoder="lexical") as library:
        report = learn(library, site, agent, flagging, NAMES[1:3], stored)
        assert [skill.state for skill in report.skills] == ["active"]

        # The name stands in the Parent column of an earlier row too.
        site.reset()
        size = {"viewport": {"width": 900, "height": 620}, "device_scale_factor": 1.25}
        with browser.new_context(**size) as context:
            page, task = context.new_page(), flagging("Rowan Books")
            result = library.wrap(None).run(task, page=page)
            assert (result.status, site.writes) == ("success", [stored(task)])

            site.reset()
            site.pages["/"] = table(["Alder Dairy", "Unit 1O5", "Birch Books", "Unit 105"])
            result = library.wrap(None).run(flagging("Unit 105"), page=page)
            assert (result.status, site.writes) == ("failed", [])


def test_a_canvas_is_read_once_it_is_pointed_at(library, serve, page):
    site = serve({"/": CANVAS})

    def picking(name):
        return Task(f"Pick {name}", site.url, {"name": name})

    def agent(episode):
        assert "Alder" not in [e.name for e in episode.observe().elements]
        box = episode.page.locator("canvas").bounding_box()
        line = ["Alder", "Birch", "Cedar"].index(episode.task.params["name"])
        episode.act({"kind": "click", "x": box["x"] + 45, "y": box["y"] + 25 + 40 * line})

    learn(
        library,
        site,
        agent,
        picking,
        ["Birch", "Cedar"],
        lambda t: ("pick", {"who": t.params["name"]}),
    )
    site.reset()
    site.pages["/"] = CANVAS.replace("location.search ? -1 : 1", "-1")
    result = library.wrap(None).run(picking("Hazel"), page=page)
    assert (result.status, site.writes) == ("success", [("pick", {"who": "Hazel"})])


def test_a_run_with_the_dom_loads_no_opencv(serve):
    site = serve({"/": CANVAS + "<button>Go</button>"})
    program = (
        "import sys; from evoskill import Library, Task\n"
        "with Library('library', encoder='lexical') as library:\n"
        f"    library.wrap(lambda episode: episode.observe()).run(Task('Look', {site.url!r}))\n"
        "sys.exit('cv2' in sys.modules)"
    )
    root = f"import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r})\n"
    assert subprocess.run([sys.executable, "-c", root + program], check=False).returncode == 0
