"""Runs on a browser in another process, which has a temporary folder of its own where it can."""

import asyncio
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

import pytest

from evoskill import Library, Task
from evoskill.agents.command import CommandAgent
from evoskill.cli.commands.doctor.install import _check_remote_browser
from evoskill.errors import BrowserError, InputError
from evoskill.runtime.guards import backstop
from evoskill.settings import Settings
from evoskill.surfaces.browser.launch import QUIET_FLAGS
from evoskill.surfaces.browser.pages import open_page
from tests.support.browser_program import browser_program
from tests.support.relay import Relay

KEY = "hunter2"
PAGE = """<input type=file aria-label=Scan onchange="files[0].text().then(text => post('scan', {text}))">
<a href=/report download=report.txt>Report</a><button onclick="post('save')">Save</button>"""
REPORT = bytes(range(256)) * 20_000  # more than one piece
PAGES = {"/": PAGE, "/report": (200, {"Content-Type": "application/octet-stream"}, REPORT)}
APART = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs none /tmp && exec "$@"', "-"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as held:
        return held.getsockname()[1]


@contextmanager
def listening(command, port):
    probe = [*APART, "test", "-e", command[0]]  # the program itself may lie under /tmp
    can_part = shutil.which("unshare") and not subprocess.run(probe).returncode
    process = subprocess.Popen(
        [*(APART if can_part else []), *command], start_new_session=True, cwd="/",
        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
    )  # fmt: skip
    try:
        while True:
            assert process.poll() is None
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def chromium(port, tab="data:,own"):
    flags = [f"--remote-debugging-port={port}", f"--user-data-dir={Path('profile').resolve()}"]
    program = browser_program()
    return listening([program, "--headless", "--no-sandbox", *QUIET_FLAGS, *flags, tab], port)


def tabs(port):
    with urlopen(f"http://127.0.0.1:{port}/json/list") as reply:
        return [tab["url"] for tab in json.load(reply) if tab["type"] == "page"]


def act_on(episode, name, **action):
    ref = next(e.ref for e in episode.observe().elements if e.title == name)
    episode.act({"kind": "click", "ref": ref, **action})


def exchange_files(episode):
    Path("scan.txt").write_text("signed")
    act_on(episode, "Scan", kind="upload", files=[str(Path("scan.txt").resolve())])
    act_on(episode, "Report")


def assert_files_cross(library, site):
    result = library.wrap(exchange_files).run(Task("Exchange", site.url))
    assert site.writes == [("scan", {"text": "signed"})]
    assert Path(result.outputs["downloads"][0]).read_bytes() == REPORT
    assert site.requests.count("GET /report") == 1


def test_runs_over_cdp_move_files_spare_other_tabs_and_outlive_a_restart(serve):
    site, port = serve(PAGES), free_port()

    async def save(episode):
        await episode.page.click("button")

    settings = {"browser_url": f"http://127.0.0.1:{port}", "browser_headers": {"X-Key": KEY}}
    with Library("library", browser="no-such-program", **settings) as library:
        with chromium(port):
            assert_files_cross(library, site)
            assert tabs(port) == ["data:,own"]
        with pytest.raises(BrowserError, match="no browser answers"):
            library.wrap(exchange_files).run(Task("Exchange", site.url))
        with chromium(port):
            library.wrap(lambda e: e.page.click("button")).run(Task("Save", site.url))
            with ThreadPoolExecutor(1) as apart:  # this thread's loop may be Playwright's
                apart.submit(asyncio.run, library.wrap(save).arun(Task("Save", site.url))).result()
    assert site.writes[1:] == [("save", {})] * 2
    stored = [file for file in Path("library").rglob("*") if file.is_file()]
    assert not [file for file in stored if KEY.encode() in file.read_bytes()]


@pytest.mark.long
def test_a_connection_that_falls_silent_costs_one_run(serve, monkeypatch):
    monkeypatch.setattr(backstop, "_MIN_MARGIN", 0)
    site, port = serve(PAGES), free_port()

    def unheard(episode):
        act_on(episode, "Save")
        relay.silent = True
        act_on(episode, "Save")

    with chromium(port), closing(Relay(port)) as relay:
        url = f"http://127.0.0.1:{relay.port}"
        with Library("library", browser_url=url, max_seconds=10, timeout=3) as library:
            for _ in range(2):
                result = library.wrap(unheard).run(Task("Save", site.url), request_id="T-1")
                assert (result.status, result.safe_to_retry) == ("unknown", False)
            relay.silent = False
            assert library.wrap(lambda e: None).run(Task("Look", site.url)).status == "unverified"
    assert site.writes == [("save", {})]


def test_a_run_on_a_playwright_server_moves_files(serve):
    port = free_port()
    options = {
        "host": "127.0.0.1", "port": port, "wsPath": KEY,
        "executablePath": browser_program(),
    }  # fmt: skip
    script = (
        'echo "$1" > "$2" && exec "$0" -m playwright launch-server --browser chromium --config "$2"'
    )
    config = f"/tmp/evoskill-server-{port}.json"
    url = f"ws://127.0.0.1:{port}/{KEY}"
    with listening(["sh", "-c", script, sys.executable, json.dumps(options), config], port):
        with Library("library", browser_url=url, browser_protocol="playwright") as library:
            assert_files_cross(library, serve(PAGES))
        finding = _check_remote_browser(Settings(browser_url=url, timeout=3), url)
        assert "does not answer as a CDP endpoint" in finding.detail
    Path(config).unlink(missing_ok=True)


@pytest.mark.parametrize(
    ("scheme", "protocol"), [("http", "cdp"), ("ws", "cdp"), ("ws", "playwright")]
)
def test_each_failure_has_its_message_and_none_holds_the_key(serve, scheme, protocol):
    site = serve()
    url = f"{site.url.replace('http', scheme)}?token={KEY}"
    settings = {"browser_protocol": protocol, "browser_headers": {"X-Key": KEY}}
    with Library("library", browser_url=url, **settings) as library:
        assert KEY not in repr(library._settings) + library._settings.model_dump_json()
        for status, said in [
            (401, "refused the key"),
            (403, "refused the key"),
            (404, "answer as"),
        ]:
            site.pages = dict.fromkeys(["/", "/json/version/"], (status, {}, KEY))
            with pytest.raises(BrowserError, match=said) as raised:
                library.wrap(exchange_files).run(Task("Exchange", site.url))
            assert KEY not in "".join(traceback.format_exception(raised.value))


def test_replays_stay_local_and_an_agent_that_needs_a_port_is_refused(serve):
    remote = serve()
    with Library("library", browser_url=remote.url) as library:

        def replay():
            with open_page(library._host, {}) as page:
                return page.url

        assert library._host.run(replay) == "about:blank"
        with pytest.raises(InputError, match="debugging port"):
            library.wrap(CommandAgent([sys.executable])).run(Task("Look", remote.url))
    assert remote.requests == []


@pytest.mark.long
def test_a_dialog_in_another_tab_stays_open_during_a_run(serve):
    port, site, during = free_port(), serve(PAGES), []
    # The tab reports when its dialog has been answered, by anyone.
    site.pages["/own"] = """<script>
    const poll = setInterval(async () => {
      if ((await fetch('/go')).ok) { clearInterval(poll); fetch('/asking'); post('answer', confirm()) }
    }, 50)</script>"""

    def agent(episode):
        site.pages["/go"] = ""
        while "GET /asking" not in site.requests:
            episode.page.wait_for_timeout(50)
        episode.page.wait_for_timeout(500)
        during.append(list(site.writes))

    url = f"http://127.0.0.1:{port}"
    with chromium(port, f"{site.url}own"), Library("library", browser_url=url) as library:
        library.wrap(agent).run(Task("Wait", site.url))
    assert during == [[]]


def test_a_bad_address_is_not_repeated():
    with pytest.raises(InputError, match=r"browser_url.*ws://") as raised:
        Library("library", browser_url=f"host:3000?token={KEY}")
    assert KEY not in str(raised.value)


@pytest.mark.parametrize(("platform", "held"), [("MacIntel", "Meta"), ("Win32", "Control")])
def test_select_all_uses_the_key_of_the_browsers_platform(library, serve, page, platform, held):
    page.add_init_script(
        f"Object.defineProperty(navigator, 'platform', {{value: '{platform}'}});"
        "keys = []; addEventListener('keydown', event => keys.push(event.key))"
    )

    def agent(episode):
        for key in ("Control+a", "Meta+a", "Control+k"):
            episode.act({"kind": "press", "key": key})

    library.wrap(agent).run(Task("Press", serve(PAGES).url), page=page)
    assert page.evaluate("keys") == [held, "a", held, "a", "Control", "k"]


def test_a_page_of_another_engine_is_an_input_error(library, serve, page, monkeypatch):
    monkeypatch.setattr(type(page.context.browser.browser_type), "name", "firefox")
    with pytest.raises(InputError, match="firefox"):
        library.wrap(exchange_files).run(Task("Look", serve(PAGES).url), page=page)
    assert not library._store.runs.summaries()
