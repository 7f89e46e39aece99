"""Secrets in addresses, in fields that a page unmasks, and in text that is only drawn."""

from io import BytesIO

import pytest
from PIL import Image

from evoskill import Library, Task, Workflow
from evoskill.curation.export.rendering import markdown_line
from tests.support.teaching import library_bytes, scripted, yes

pytestmark = pytest.mark.heavy
KEY = "made-up/wifi+5Hn"


def is_painted(jpeg, page, selector):
    box = page.locator(selector).bounding_box()
    corners = (box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"])
    return Image.open(BytesIO(jpeg)).convert("L").crop(corners).getextrema()[1] < 60


@pytest.mark.parametrize(
    "unmask",
    [
        "k.type = 'text'",
        "k.outerHTML = `<input id=k name=psk value='${k.value}'>`",
        "k.after(Object.assign(document.createElement('input'), {value: k.value})); k.hidden = true",
    ],
)
def test_a_password_field_stays_masked(serve, tmp_path, page, unmask):
    site = serve({"/": f"""<form method=post action=/api/save><table><tr><th>Name<th>Key<tr><td>Office<td>
      <input id=k name=psk type=password></table><button>Save</button></form>
      <script>k.value = '{KEY}'; {unmask}</script>"""})  # fmt: skip
    seen = []

    def agent(episode):
        look = episode.observe()
        seen.extend([repr(look.elements), is_painted(look.screenshot, page, "input:visible")])
        page.get_by_role("button").click()

    with Library(tmp_path / "library", encoder="lexical") as library:
        library.wrap(agent).run(Task("Save it", site.url), page=page)
    assert site.writes == [("save", {"psk": KEY})] and KEY not in seen[0] and seen[1]
    assert b"5Hn" not in library_bytes(tmp_path / "library")


def test_a_secret_is_painted_over_however_it_is_drawn(serve, library, page):
    site = serve({"/": f"""<style>#c::after {{ content: attr(data-x) }}</style>
      <p><select id=a size=3><option>None<option>{KEY}</select>
      <p><label>Hint <input id=b placeholder={KEY}></label><p id=c data-x={KEY}></p>
      <p><input id=d placeholder=Other>"""})  # fmt: skip
    painted = []

    def agent(episode):
        jpeg = episode.observe().screenshot
        painted.extend(is_painted(jpeg, page, f"#{name}") for name in "abcd")

    library.wrap(agent).run(Task("Look", site.url, secrets={"key": KEY}), page=page)
    assert painted == [True, True, True, False]


def test_a_workflow_uses_whole_addresses_and_stores_none(serve, tmp_path, page):
    site = serve({"/": "<a href=/next?sig=7c1f9e2ab04d>Next</a>", "/next": "Here"})
    start = site.url.replace("//", "//ann:hunter2x@") + "?key=AIzaSyD4x9Qk2LmP0"

    def agent(episode):
        if episode.task.text.startswith("Open "):
            page.goto(episode.task.text.removeprefix("Open "))
        episode.finish(True, outputs={"link": site.url + "next?sig=7c1f9e2ab04d"})

    steps = [
        {"task": "Read the link at {url}", "url": "{url}", "id": "read"},
        {"task": "Open {read.link}", "url": "{url}"},
    ]
    flow = Workflow({"name": "f", "inputs": ["url"], "steps": steps, "outputs": {"x": "{url}"}})
    with Library(tmp_path / "library", encoder="lexical") as library:
        wrapped = library.wrap(agent, check=lambda task, page: True)
        result = flow.run(wrapped, {"url": start}, page=page)
    assert result.status == "success", result.reason
    assert "GET /next?sig=7c1f9e2ab04d" in site.requests
    stored = library_bytes(tmp_path / "library")
    assert not [s for s in (b"hunter2x", b"AIzaSyD4x9Qk2LmP0", b"7c1f9e2ab04d") if s in stored]


def test_a_skill_is_learned_on_a_record_named_by_key_with_a_secret_address(serve, tmp_path, page):
    keys = ["9f8e7d6c5b4a", "1a2b3c4d5e6f"]
    site = serve({
        "/": "<h1>Cases</h1>" + "".join(f"<p><a href=/case?key={k}>{k}</a>" for k in keys),
        "/case": lambda q: f"""<h1>Case {q["key"]}</h1><label>Hook <input></label>
          <button onclick="post('hook', {{case: '{q["key"]}', to: $('input').value}})">Save</button>""",
    })  # fmt: skip
    hooks = [f"https://hooks.example/in?sig={sig}" for sig in ("7c1f9e2ab04d", "0b5d8a3c6e1f")]

    def script(page, case, hook):
        page.get_by_text(case).click()
        page.get_by_label("Hook").fill(hook)
        page.get_by_role("button").click()
        page.get_by_text("Saved.").wait_for()

    first, second = (
        Task(f"Set the hook of {case} to {hook}", site.url, {"case": case, "hook": hook})
        for case, hook in zip(keys, hooks, strict=True)
    )
    with Library(tmp_path / "library", gate_variations=[], encoder="lexical") as library:
        library.wrap(scripted(script)).run(first, page=page).mark(True)
        [skill] = library.learn(approve=yes).skills
        assert skill.state == "active", skill.reason
        assert library.wrap(None).run(second, page=page).status == "success"
    assert site.writes[1:] == [("hook", {"case": keys[1], "to": hooks[1]})]
    stored = library_bytes(tmp_path / "library")
    assert not any(hook[-12:].encode() in stored for hook in hooks)


def test_a_pages_text_is_inert_in_markdown():
    line = markdown_line("<img src=x> ![a](http://b) `c` \\`")
    assert line == r"&lt;img src=x> ![a\](http://b) \`c\` \\\`"
