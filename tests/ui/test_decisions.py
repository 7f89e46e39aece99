"""Previews, double clicks and undoing, for two people with a page each on one library."""

import re
from contextlib import closing

import pytest

from evoskill.curation import duplicates
from evoskill.settings import Settings
from evoskill.store.store import Store
from tests.decisions.desk import ADD, CREATE, Desk, deletion


@pytest.fixture
def team(location, start):
    with closing(Store(Settings(library=location))) as store:
        yield Desk(store), *(start(library=location, reviewer=name) for name in ("Ann", "Bo"))


def fields(client, path):
    return dict(re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', client.get(path).text))


def test_each_change_is_made_once_however_often_and_by_whom_it_is_sent(team):
    desk, ann, bo = team
    (kept, _), (other, _) = desk.teach(ADD), desk.teach(CREATE)
    run_id, request = desk.run(), desk.store.approvals.queue(deletion("Acme"))
    pair = f"duplicates/{kept.id}/{other.id}"
    for page, action, pressed in [
        (f"runs/{run_id}", f"runs/{run_id}/mark", {"verdict": "success"}),
        (f"review/{request}", f"review/{request}", {"decision": "approved"}),
        (pair, pair, {}),
        (f"skills/{other.id}", f"skills/{other.id}/retire", {}),
    ]:
        count, hers, his = desk.store.decisions.count(), fields(ann, page), fields(bo, page)
        first, second = (ann.post(action, hers | pressed) for _ in range(2))
        late = bo.post(action, his | pressed)
        assert [reply.status_code for reply in (first, second, late)] == [303] * 3
        assert (desk.store.decisions.count(), desk.last.who) == (count + 1, "Ann")
        went, went_again = (r.headers["location"].partition("?")[0] for r in (first, second))
        assert went == went_again
        assert "Ann has just done that" in bo.text(late.headers["location"].split("/", 2)[2])
    assert "by Ann" in bo.text(f"skills/{other.id}")


def test_a_change_names_what_follows_and_a_colleague_can_undo_it(team):
    desk, ann, bo = team
    (kept, _), (other, _) = desk.teach(ADD), desk.teach(CREATE)
    store, page = desk.store, f"skills/{other.id}"
    stale = fields(ann, page)
    duplicates.merge(store, duplicates.plan(store, store.settings, kept.id, other.id))
    assert ann.post(f"{page}/retire", stale).status_code == 409
    assert desk.state(other) == (1, "active")

    assert f"Version 2 of {kept.name}, which waited, is dropped" in ann.text(page)
    assert ann.post(f"{page}/retire", fields(ann, page)).status_code == 303
    assert store.skills.waiting() == []

    change = f"changes/{desk.last.id}"
    assert f"{other.name} serves again." in bo.text(change)
    form = fields(bo, change)
    assert [bo.post(f"{change}/undo", form).status_code for _ in range(2)] == [303, 303]
    assert (desk.state(other), len(store.skills.waiting())) == ((1, "active"), 1)
    assert "undone by Bo" in ann.text("changes")
