"""A run, a skill and a request on an application that sends everything to one address."""

import json

from evoskill.model.action import Action
from evoskill.model.requests.reply import Reply
from evoskill.model.screen import Element
from evoskill.model.skill import SkillStep
from evoskill.model.target import Target
from evoskill.model.trajectory import Step
from evoskill.model.write import Write, WriteSpec
from tests.cli.records import ORIGIN, a_request, a_run, a_skill

CONTEXT = {f"flag_{n}": f"setting {n}" for n in range(30)}
MARKUP = "<b>[red]x[/red]"


def rpc(method, sign="", **args):
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": args | {"context": CONTEXT}}
    write = Write.of("POST", f"{ORIGIN}/rpc", {}, json.dumps(body).encode())
    return write.but(background=bool(sign), sign=sign, kind=f"POST /rpc {method}").answered(
        Reply(status=200)
    )


def an_rpc_run(store):
    """Six requests that nothing marks as lookups come on each side of its commit."""
    choice = Element(role="combobox", name="Tier", options=["Low", "High"], codes=["11", "12"])
    unmarked = [rpc(f"panel.{name}") for name in "abcdef"]
    commit = rpc("supplier.create", team=4, tier_id=12, name="Ada Park", note=MARKUP)
    lookups = [*(rpc("tag.list", "name", page=n) for n in range(3)), rpc("menu.tree", "load")]
    steps = [
        Step(
            index=0, source="agent", action=Action(kind="select", text="High", x=9, y=9), target=choice,
            value="High", writes=[*unmarked, *lookups],
        ),
        Step(
            index=1, source="agent", action=Action(kind="click", x=9, y=9),
            target=Element(role="button", name="Save"), writes=[commit, *unmarked],
        ),
    ]  # fmt: skip
    return a_run(store, steps=steps)


def an_rpc_skill(store, state="active"):
    write = WriteSpec(
        method="POST", path="/rpc", operation="supplier.create", untraced=[MARKUP], partial=True,
        fields={"params.kind": "firm", "params.tier_id": "{name}", "params.due": "{name}"},
        encodings={"params.tier_id": "option", "params.due": "day"},
    )  # fmt: skip
    step = SkillStep(kind="click", target=Target(role="button", name="Save"), writes=[write])
    return a_skill(
        store, state, steps=[step], source_run=an_rpc_run(store).id,
        background=["POST /rpc tag.list", "POST /rpc menu.tree"], incidental=["PUT /draft 0a1b"],
    )  # fmt: skip


def an_rpc_request():
    return a_request(values=rpc("supplier.delete", force=True, name="Ada Park").arguments)
