from pathlib import Path

from evoskill.runtime.lifecycle.feedback import enabling_request
from tests.cli.records import a_request, a_skill


def test_show_leaves_out_nothing_that_would_be_approved(cli, store, documented):
    long = "Ada " + "very " * 60 + "Park"
    request = a_request(long)
    store.approvals.queue(request)
    assert request.id in cli("review").out
    assert documented(cli("review", "--json").json) == cli("review", "list", "--json").json
    shown = cli("review", "show", request.id[:5], "--screenshot", "seen.jpg").text
    assert f"Record {long} | Oslo Values name = {long}" in shown
    assert Path("seen.jpg").read_bytes() == request.screenshot
    assert cli("review", "show", request.id, "--json").json["values"] == {"name": long}


def test_an_approval_is_for_its_values_and_one_use(cli, store):
    assert cli("review", "approve", store.approvals.queue(a_request())).status == 0
    assert "Approved for the next run" in cli("review").text
    uses = [store.approvals.use(a_request(name)) for name in ("Bo Li", "Ada Park", "Ada Park")]
    assert uses == [False, True, False]
    assert cli("review", "--json").json == []


def test_a_standing_approval_is_listed_until_it_is_withdrawn(cli, store):
    request_id = store.approvals.queue(a_request())
    cli("review", "approve", request_id, "--standing")
    assert store.approvals.use(a_request("Bo Li"))
    assert (
        f"Standing approvals, for any values Request Risk What {request_id}" in cli("review").text
    )
    assert "Withdrawn" in cli("review", "reject", request_id).out
    assert not store.approvals.use(a_request("Bo Li"))
    assert "already rejected" in cli("review", "approve", request_id).error


def test_skills_are_enabled_and_rejected(cli, store):
    good, bad = a_skill(store, "pending"), a_skill(store, "pending", task="Bill {name}")
    first, second = (store.approvals.queue(enabling_request(s, "costly")) for s in (good, bad))
    assert "POST /api/save" in cli("review", "show", first).text
    assert "enabled once" in cli("review", "approve", first, "--standing").error
    cli("review", "approve", first)
    cli("review", "reject", second)
    assert "already approved" in cli("review", "reject", first).error
    assert [store.skills.get(s.id).state for s in (good, bad)] == ["active", "rejected"]
    assert "Nothing waits" in cli("review").out
