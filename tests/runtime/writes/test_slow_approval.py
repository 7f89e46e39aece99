"""A person who takes longer than `timeout` does not make the write unknown."""

import time

from evoskill import Library, Task
from tests.support.teaching import click


def test_the_server_has_its_whole_time_after_a_slow_answer(tmp_path, serve, page):
    def after(seconds, reply):
        return lambda query: time.sleep(seconds) or reply

    # The redirect puts the held request in the middle of the wait for the page.
    site = serve({
        "/": "<button onclick=\"location = '/go'\">Go on</button>",
        "/go": after(0.3, (302, {"Location": "/x"}, "")), "/x": after(0.3, "<h1>Done</h1>"),
    })  # fmt: skip
    with Library(tmp_path, timeout=2, writes=["GET /x"], irreversible_writes=["GET /x"]) as library:
        agent = library.wrap(lambda e: click(e, "button"), approve=lambda r: not time.sleep(2.2))
        result = agent.run(Task("Go on", site.url), page=page)
    assert ([w.outcome for w in result.writes], site.requests.count("GET /x")) == (["accepted"], 1)
