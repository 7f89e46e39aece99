"""Commits come first on a page, and what is folded away is still there."""

import re

from markupsafe import escape

from tests.cli.rpc_records import CONTEXT, MARKUP, an_rpc_request, an_rpc_run, an_rpc_skill


def unfolded(html):
    """The text that shows while every details element is closed."""
    closed = re.sub(r"(?s)</summary>.*?</details>", " ", html)
    return " ".join(re.sub(r"<[^>]*>", " ", closed).split())


def test_a_run_leads_with_its_commit(ui, store):
    html = ui.get(f"runs/{an_rpc_run(store).id}").text
    shown = unfolded(html)
    assert "What it wrote Step 2 : click button &#34;Save&#34; POST /rpc (supplier.create)" in shown
    assert "tier_id 12 the option for &#34;High&#34; name Ada Park" in shown
    assert "Lookups, 4: tag.list ×3, menu.tree" in shown and "flag_" not in shown
    assert "<code>POST /rpc tag.list</code>" in html and "flag_29" in html
    assert MARKUP not in html and escape(MARKUP) in html


def test_a_skill_leads_with_its_writes(ui, store):
    html = ui.get(f"skills/{an_rpc_skill(store).id}").text
    first = unfolded(html).partition("What it does")[0]
    for said in (
        "tier_id = the option for name",
        "not found in the request; checked on the screen only",
        "Incidental 1: PUT /draft",
        "Lookups 2: tag.list, menu.tree",
    ):
        assert said in first
    assert MARKUP not in html


def test_a_request_folds_its_context_and_leaves_out_none_of_it(ui, store):
    html = ui.get(f"review/{store.approvals.queue(an_rpc_request())}").text
    assert "params.name Ada Park params.force true And 30 fields of context" in unfolded(html)
    assert all(f"{name}</dt><dd>{value}" in html for name, value in CONTEXT.items())
