"""A page is read again when it has changed, and only then."""

import pytest

from evoskill import Task

PULSE = """<style>@keyframes pulse { to { opacity: .3 } } i { animation: pulse 1s infinite }</style>
<i>2</i><iframe src=/inner></iframe><button>Save</button>"""
INNER = "<p id=said>Before</p><input id=field>"


@pytest.mark.parametrize(
    ("change", "seen"),
    [("said.textContent = 'After'", ("After", "")), ("field.value = 'set'", ("Before", "set"))],
)
def test_a_change_in_an_inner_frame_is_seen_at_once(library, page, serve, change, seen):
    site, looks = serve({"/": PULSE, "/inner": INNER}), []

    def agent(episode):
        episode.observe()
        episode.page.frames[1].evaluate(change)
        looks.extend(e for e in episode.observe().elements if e.frame and e.role != "status")

    library.wrap(agent).run(Task("Look", site.url), page=page)
    assert (looks[0].name, looks[1].value) == seen


def test_an_asset_that_has_changed_is_recorded_anew(library, page, serve):
    site = serve({"/": "<script src=/app.js></script><h1>Home</h1>"})
    for version in ("1", "1", "2"):
        headers = {"Content-Type": "text/javascript", "ETag": version, "Cache-Control": "no-store"}
        site.pages["/app.js"] = (200, headers, f"window.version = {version}")
        result = library.wrap(lambda episode: None).run(Task("Look", site.url), page=page)
        (script,) = (e for e in library._store.recordings.load(result.run_id) if e.asset)
        assert script.body == f"window.version = {version}".encode()
