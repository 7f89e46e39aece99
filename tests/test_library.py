"""The facade: its own browser, asynchronous agents, and clear refusals."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.async_api import async_playwright

from evoskill import EvoskillError, Library, Sandbox, Task
from evoskill.settings import Settings
from evoskill.surfaces.browser.launch import QUIET_FLAGS, installed_browser
from tests.support.teaching import idle, scripted, stored_run
from tests.support.threads import run_async

ROOT = Path(__file__).parent.parent
FORM = """<h1>New</h1><label>Name <input id=n></label><button id=d onclick="post('draft')">Save draft</button>
<button onclick="post('save', {name: $('#n').value})">Save</button>"""


def add(site, name):
    return Task(f"Add {name}", site.url, {"name": name})


def test_without_a_page_a_browser_is_started_beside_the_callers(library, serve, page):
    site = serve({"/": FORM})
    result = library.wrap(scripted(lambda page, name: page.click("#d"))).run(add(site, "Ada"))
    assert (result.status, site.writes) == ("unverified", [("draft", {})])


def test_steps_are_saved_as_they_happen_and_an_interrupt_keeps_them(library, serve, page):
    site, seen = serve({"/": FORM}), []

    def agent(episode):
        episode.act({"kind": "click", "x": 600, "y": 500})
        [running] = library._store.runs.summaries(status="running")
        seen.append(library._store.runs.get(running.id))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        library.wrap(agent).run(add(site, "Ada"), page=page)
    assert len(seen[0].steps) == 1
    assert library._store.runs.get(seen[0].id).status == "failed"


def test_the_page_is_handed_back_without_our_hooks(library, serve, page):
    site = serve({"/": FORM})
    result = library.wrap(idle).run(add(site, "Ada"), page=page)
    page.reload()
    page.click("#d")
    assert page.evaluate("typeof window.__evoskill") == "undefined"
    assert stored_run(library, result).steps == []


def test_a_closed_page_or_a_dead_server_is_a_failed_run(library, serve, page):
    site = serve({"/": FORM})
    dead = serve()
    dead.stop()
    assert "ERR_CONNECTION_REFUSED" in library.wrap(idle).run(add(dead, "Ada"), page=page).reason
    assert (
        library.wrap(lambda episode: episode.page.close()).run(add(site, "Ada"), page=page).status
        == "failed"
    )


def test_a_result_can_be_marked_after_its_library_is_closed(serve, page, tmp_path):
    with Library(tmp_path / "own") as library:
        result = library.wrap(idle).run(add(serve({"/": FORM}), "Ada"), page=page)
    result.mark(True)
    with Library(tmp_path / "own") as library:
        assert stored_run(library, result).status == "success"


async def hasty(episode):
    await episode.page.get_by_label("Name").fill(episode.task.params["name"])
    await asyncio.sleep(0)
    first = next(e for e in (await episode.observe()).elements if e.name.startswith("Save"))
    await episode.act({"kind": "click", "ref": first.ref, "intent": "Save"})


def test_sync_and_async_are_not_mixed_up(library, page):
    with pytest.raises(EvoskillError, match="arun"):
        library.wrap(hasty).run("Add", page=page)
    with pytest.raises(EvoskillError, match="alearn"):
        library.learn(agent=hasty)
    with pytest.raises(EvoskillError, match="use `run`"):
        run_async(library.wrap(idle).arun("Add"))


def test_an_async_agent_goes_from_failure_to_a_skill(library, serve):
    site = serve({"/": FORM})

    async def check(task, page):
        return await page.title() == "Test" and site.writes == [("save", task.params)]

    async def main():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(
                executable_path=installed_browser(Settings()), args=QUIET_FLAGS
            )
            page, agent = await browser.new_page(), library.wrap(hasty, check=check)
            first = await agent.arun(add(site, "Ada Park"), page=page)
            tasks = [add(site, "Ada Park"), add(site, "Bo Lind")]
            await library.alearn(Sandbox(reset=site.reset, check=check, tasks=tasks), agent=hasty)
            site.reset()
            return first, await agent.arun(add(site, "Cy Dunn"), page=page)

    first, last = run_async(main())
    assert (first.status, last.status, last.agent_calls) == ("failed", "success", 0)
    assert site.writes == [("save", {"name": "Cy Dunn"})]


def test_the_async_example(serve):
    site = serve({"/": FORM})
    command = [sys.executable, ROOT / "examples/async_agent.py", site.url]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "success, with 0 agent calls" in printed
    assert [data["name"] for _, data in site.writes] == ["Acme Tools", "Birch Paper"]


def test_concurrent_runs_in_one_context_keep_to_their_own_pages(library, serve):
    site = serve({"/": FORM})

    async def agent(episode):
        await asyncio.sleep(0.5)
        elements = {e.name: e.ref for e in (await episode.observe()).elements if e.role != "text"}
        await episode.act(
            {"kind": "fill", "ref": elements["Name"], "text": episode.task.params["name"]}
        )
        await episode.act({"kind": "click", "ref": elements["Save"]})

    async def main():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(
                executable_path=installed_browser(Settings()), args=QUIET_FLAGS
            )
            context = await browser.new_context()

            async def one(name, delay):
                await asyncio.sleep(delay)
                return await library.wrap(agent).arun(
                    add(site, name), page=await context.new_page()
                )

            return await asyncio.gather(one("Ada", 0), one("Bo", 0.4))

    results = run_async(main())
    assert [[write.fields for write in result.writes] for result in results] == [
        [{"name": "Ada"}],
        [{"name": "Bo"}],
    ]


def test_a_run_lets_go_of_a_stray_page_that_another_run_claims(library, serve):
    site = serve({"/": FORM})

    async def second(episode):
        elements = {e.name: e.ref for e in (await episode.observe()).elements if e.role != "text"}
        await episode.act({"kind": "click", "ref": elements["Save draft"]})

    async def first(episode):
        page = await episode.page.context.new_page()
        await episode.observe()
        await asyncio.sleep(0.5)  # it is this run's by now
        results.append(await library.wrap(second).arun(add(site, "Bo"), page=page))
        async with page.expect_response("**/save"):
            await page.get_by_role("button", name="Save", exact=True).click()

    async def main():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(
                executable_path=installed_browser(Settings()), args=QUIET_FLAGS
            )
            page = await (await browser.new_context()).new_page()
            results.append(await library.wrap(first).arun(add(site, "Ada"), page=page))

    results = []
    run_async(main())
    assert [name for name, _ in site.writes] == ["draft", "save"]
    assert [len(result.writes) for result in results] == [1, 0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_saved_log_in_is_read_however_it_was_saved(serve, tmp_path, encoding):
    site, state = (
        serve({"/": "<script>post('seen', document.cookie)</script>"}),
        tmp_path / "登录.json",
    )
    cookie = f'{{"name": "who", "value": "ada", "url": "{site.url}"}}'
    state.write_text(f'{{\r\n"cookies": [{cookie}]}}', encoding=encoding)
    with Library(tmp_path / "own", storage_state=state) as library:
        library.wrap(idle).run(Task("Look", site.url))
    assert site.writes == [("seen", "who=ada")]
