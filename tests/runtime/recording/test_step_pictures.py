"""A step's picture is from before the step, and a request's shows which control is meant."""

from io import BytesIO

import pytest
from PIL import Image, ImageChops

from evoskill import Library, Task
from evoskill.curation.requests import scope
from evoskill.runtime.recording.marks import MARK

FORM = """<body style="background:#00f"><input aria-label=Name oninput="paint('#0f0')">
<p id=code>Code tiger-9041</p><iframe srcdoc="tiger-9041"></iframe>
<button onpointerdown="paint('#f00')">Save</button>
<script>const paint = colour => document.body.style.background = colour</script>"""
BLUE, GREEN, BLACK = (0, 0, 255), (0, 255, 0), (0, 0, 0)


def listing(label):
    rows = "".join(
        f"<tr style='height:60px'><td>Firm {n}<td><button id=b{n} "
        f"onclick=\"fetch('/firms/{n}/drop', {{method: 'POST'}})\">{label}</button>"
        for n in range(30)
    )
    return f"<p id=code>Code tiger-9041</p><table><tr><th>Name<th>Action{rows}</table>"


def colour_at(jpeg, point):
    return pytest.approx(Image.open(BytesIO(jpeg)).getpixel(point), abs=20)


def middle(page, selector):
    box = page.locator(selector).bounding_box()
    return box["x"] + 40, box["y"] + box["height"] / 2


def middle_of_mark(jpeg):
    image = Image.open(BytesIO(jpeg))
    distance = ImageChops.difference(image, Image.new("RGB", image.size, MARK)).convert("L")
    left, top, right, bottom = distance.point(lambda value: value < 8).getbbox()
    return pytest.approx(((left + right) / 2, (top + bottom) / 2), abs=3)


@pytest.mark.parametrize("pauses", [True, False])
def test_a_step_on_the_page_has_the_picture_from_before_it_or_none(library, serve, page, pauses):
    def agent(episode):
        surface = episode._session.surface
        page.get_by_label("Name").fill("Ada")
        for _ in range(600 * pauses):
            if surface._ahead[0] == page.evaluate("__evoskill.appearance()"):
                break
            page.wait_for_timeout(50)
        page.get_by_text("Save").click()

    task = Task("Add Ada", serve({"/": FORM}).url, secrets={"code": "tiger-9041"})
    run_id = library.wrap(agent).run(task, page=page).run_id
    first, save = (library._store.runs.screenshot(run_id, index) for index in (0, 1))
    assert colour_at(first, (900, 600)) == BLUE
    assert (save is None and not pauses) or colour_at(save, (900, 600)) == GREEN
    assert [colour_at(first, middle(page, part)) for part in ("#code", "iframe")] == [BLACK] * 2


@pytest.mark.parametrize("row", [2, 25])
def test_a_request_marks_the_control_and_leaves_the_page_alone(library, serve, page, row):
    site, before = serve({"/firms/7": listing("Delete")}), []

    def agent(episode):
        buttons = [e for e in episode.observe().elements if e.name == "Delete"]
        before.extend([page.content(), buttons[row].box.centre])
        episode.act({"kind": "click", "ref": buttons[row].ref})

    task = Task("Drop a firm", site.url.rstrip("/") + "/firms/7", secrets={"code": "tiger-9041"})
    assert library.wrap(agent).run(task, page=page).status == "needs_approval"
    ((request, _, _),) = library._store.approvals.listing("waiting")
    x, y = before[1]
    is_in_view = row == 2  # the other is sketched, in the middle
    assert middle_of_mark(request.screenshot) == (
        x,
        y if is_in_view else page.viewport_size["height"] / 2,
    )
    assert not is_in_view or colour_at(request.screenshot, middle(page, "#code")) == BLACK
    assert (page.content(), page.evaluate("scrollY"), site.writes) == (before[0], 0, [])
    assert scope(request).startswith(f"“delete” on every page like /firms/… of {request.origin}")


def test_a_held_write_marks_the_control_that_sent_it(serve, page, tmp_path):
    site = serve({"/": listing("Go")})

    def agent(episode):
        page.click("#b3")
        for _ in range(600):
            if episode.stopped:
                break
            page.wait_for_timeout(50)

    with Library(tmp_path / "own", irreversible_writes=["/firms/*"]) as library:
        assert library.wrap(agent).run(Task("Drop", site.url), page=page).status == "needs_approval"
        ((request, _, _),) = library._store.approvals.listing("waiting")
    box = page.locator("#b3").bounding_box()
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    assert middle_of_mark(request.screenshot) == centre
    assert scope(request).startswith("the request POST /firms/…/drop, from every page of")
