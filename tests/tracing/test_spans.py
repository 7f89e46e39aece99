"""What an SDK receives from real runs."""

import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from evoskill import Library, Task, Workflow
from evoskill.agents import ClaudeAgent
from evoskill.runtime.guards import backstop
from tests.support.claude_server import ClaudeServer, finish
from tests.support.model_server import KEY
from tests.support.suppliers import PAGES, TEXT, add_supplier, added

RUN = "invoke_agent evoskill"
BIRCH = {"name": "Birch", "region": "Asia", "limit": 20}


class Traces:
    def __init__(self):
        self.exporter, self.provider = InMemorySpanExporter(), TracerProvider()
        self.provider.add_span_processor(SimpleSpanProcessor(self.exporter))

    def caller(self):
        return self.provider.get_tracer("test").start_as_current_span("caller")

    def named(self, name):
        return [span for span in self.exporter.get_finished_spans() if span.name == name]

    def above(self, span):
        by_id = {s.context.span_id: s for s in self.exporter.get_finished_spans()}
        parent = span.parent and by_id[span.parent.span_id]
        return [parent.name, *self.above(parent)] if parent else []

    @property
    def text(self):
        return "".join(span.to_json() for span in self.exporter.get_finished_spans())


@pytest.fixture
def traces(monkeypatch):
    traces = Traces()
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", traces.provider)  # the API sets it only once
    return traces


def test_a_workflow_nests_down_to_its_steps_and_shows_no_value(lesson, library, traces):
    taught = lesson(TEXT, PAGES).teach(add_supplier, name="Acme", region="Europe", limit=500)
    skill = f"execute_tool {taught.stored.name}"
    assert traces.above(traces.named("execute_tool click")[0]) == [RUN]
    traces.exporter.clear()
    steps = [{"call": "look_up"}, {"skill": taught.stored.name, "with": BIRCH}]
    workflow = Workflow(
        {"name": "onboard", "url": taught.site.url, "steps": steps},
        functions={"look_up": lambda: "Birch"},
    )
    with traces.caller():  # with no page, it runs on evoskill's browser thread
        assert workflow.run(library.wrap(None)).status == "success"
    assert taught.site.writes == [added("Birch")]
    [click], [run] = traces.named("execute_tool click"), traces.named(RUN)
    assert traces.above(click) == [skill, RUN, "invoke_workflow onboard", "caller"]
    assert traces.above(*traces.named("execute_tool look_up"))[0] == "invoke_workflow onboard"
    assert run.start_time < click.start_time < click.end_time < run.end_time
    assert (run.status.is_ok, click.attributes["evoskill.step.writes"]) == (True, ("accepted",))
    assert [word for word in ("Birch", "Asia", "127.0.0.1") if word in traces.text] == []

    traces.exporter.clear()
    taught.site.on_post = lambda path, data: (500, {}, "")
    assert workflow.run(library.wrap(None)).status == "unknown"
    for name in (RUN, "execute_tool click"):
        assert traces.named(name)[0].attributes["error.type"] == "write_unknown"
    for name in (skill, "invoke_workflow onboard"):
        assert not traces.named(name)[0].status.is_ok


@pytest.mark.parametrize("asked", [False, True])
def test_values_only_if_asked_and_never_a_secret(tmp_path, page, serve, traces, asked):
    site = serve({"/": "<label>Note <input></label><label>Pin <input type=password></label>"})

    def agent(episode):
        episode.page.get_by_label("Note").fill("Birch hunter2-given")
        episode.page.get_by_label("Pin").fill("hunter2-typed")
        episode.page.get_by_label("Note").click()
        raise ValueError("no luck with hunter2-given or hunter2-typed")

    task = Task("Note Birch", site.url + "?token=hunter2-url", secrets={"key": "hunter2-given"})
    with Library(tmp_path / "library", trace_values=asked) as library:
        library.wrap(agent).run(task, page=page)
    assert traces.named(RUN)[0].attributes["error.type"] == "agent_raised"
    assert traces.named("execute_tool fill")
    assert ("Birch" in traces.text, "no luck" in traces.text) == (asked, asked)
    assert "hunter2" not in traces.text


def test_an_async_agents_spending_is_under_the_callers_span(library, serve, traces):
    site = serve({"/": "<button>Go</button>"})

    async def agent(episode):
        await episode.act({"kind": "press", "key": "Tab"})
        episode.spend(120, 8, 0.01, model="small", provider="mistral_ai")

    async def main():
        with traces.caller():
            await library.wrap(agent).arun(Task("Look", site.url))

    with ThreadPoolExecutor(1) as pool:  # this thread may hold the Playwright of other tests
        pool.submit(asyncio.run, main()).result()
    [call], [step] = traces.named("chat small"), traces.named("execute_tool press")
    assert traces.above(call) == traces.above(step) == [RUN, "caller"]
    assert dict(call.attributes) == {
        "gen_ai.operation.name": "chat", "gen_ai.provider.name": "mistral_ai",
        "gen_ai.request.model": "small", "gen_ai.usage.input_tokens": 120,
        "gen_ai.usage.output_tokens": 8, "evoskill.cost": 0.01,
    }  # fmt: skip


def test_a_ready_agents_call_is_counted_once(tmp_path, page, serve, traces, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    server = ClaudeServer()
    server.play(finish())
    try:
        with Library(tmp_path / "library", claude_base_url=server.url) as library:
            result = library.wrap(ClaudeAgent()).run(
                Task("Look", serve({"/": "Hi"}).url), page=page
            )
            [call] = traces.named(f"chat {library._settings.claude_model}")
    finally:
        server.stop()
    assert (traces.above(call), call.attributes["gen_ai.provider.name"]) == ([RUN], "anthropic")
    assert call.attributes["gen_ai.usage.input_tokens"] == result.usage.input_tokens > 0


def test_a_run_that_is_abandoned_has_its_steps(library, serve, traces, monkeypatch):
    wake, stuck = threading.Event(), []
    monkeypatch.setattr(backstop, "monotonic", lambda: 10**6 * len(stuck))

    def agent(episode):
        episode.act({"kind": "press", "key": "Tab"})
        stuck.append(threading.current_thread())
        wake.wait()

    library.wrap(agent).run(Task("Look", serve({"/": "<button>Go</button>"}).url))
    before = list(traces.named("execute_tool press"))
    wake.set()
    stuck[0].join()
    assert traces.named("execute_tool press") == before
    assert [traces.above(step) for step in before] == [[RUN]]
    assert traces.named(RUN)[0].attributes["error.type"] == "limit"


def test_nothing_is_imported_without_an_sdk():
    code = (
        "import sys, evoskill.wrapped; from evoskill.tracing.spans import is_on; "
        "sys.exit(is_on() or 'opentelemetry' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
