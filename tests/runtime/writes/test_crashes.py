"""A crash is known by evidence, whatever the run's reason says."""

from contextlib import suppress

import pytest
from playwright.sync_api import Error

from evoskill.model.trajectory import Run, StoredTask
from evoskill.runtime.writes.crashes import CrashWatch


def failed(reason):
    task = StoredTask(text="Add Ada", url="http://127.0.0.1/")
    return Run(task=task, origin="http://127.0.0.1", status="failed", agent_calls=1, reason=reason)


@pytest.mark.parametrize("new_tab", [False, True])
def test_a_tab_that_crashes_under_an_agent_leaves_a_write_in_doubt(library, page, new_tab):
    with CrashWatch(page) as crashes:
        tab = page.context.new_page() if new_tab else page
        with tab.expect_event("crash"), suppress(Error):
            tab.goto("chrome://crash")
        run = crashes.doubt_if_crashed(library._store, failed("The agent gave up."))
    assert run.status == "unknown"
    assert [doubt.run_id for doubt in library._store.journal.unresolved(None)] == [run.id]


def test_a_reason_that_only_speaks_of_a_crash_changes_nothing(library, page):
    run = failed("The agent raised RuntimeError: Target crashed")
    with CrashWatch(page) as crashes:
        assert crashes.doubt_if_crashed(library._store, run) == run
