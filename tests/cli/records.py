"""Runs, skills and requests for the commands that only read a library."""

from evoskill.model.action import Action
from evoskill.model.approval import ApprovalRequest
from evoskill.model.evidence import Evidence, Trial
from evoskill.model.requests.reply import Reply, ReplyShape
from evoskill.model.risk import Risk
from evoskill.model.screen import Box, Cell, Element, Screen
from evoskill.model.skill import Parameter, Skill, SkillStep
from evoskill.model.target import Target
from evoskill.model.trajectory import Diagnosis, Effect, Run, Signal, Step, StoredTask
from evoskill.model.write import Write, WriteSpec

ORIGIN = "http://127.0.0.1:8000"
HOSTILE = "[bold red]x[/] [/oops] :smile: \x1b[2J\x1b]0;title\x07\x9b31m\u202e\r\nforged"


def a_run(store, text="Add the supplier Ada Park", label="Import", **changes):
    name = Element(role="textbox", name="Name", input="text")
    wrong, right = Element(role="button", name=label), Element(role="button", name="Save supplier")
    form = Screen(url=f"{ORIGIN}/new", title="New supplier", elements=[name, wrong, right])
    write = Write(method="POST", url=f"{ORIGIN}/api/import", fields={"name": "Ada Park"})
    steps = [
        Step(
            index=0, source="agent", action=Action(kind="type", text="Ada Park"), screen=form,
            target=name, value="Ada Park", effect=Effect(changed=True),
        ),
        Step(
            index=1, source="agent", action=Action(kind="click", x=9, y=9, intent="Save"),
            screen=form, target=wrong, effect=Effect(changed=True, errors=["No file chosen"]),
            writes=[write.answered(Reply(status=400))],
        ),
    ]  # fmt: skip
    run = Run(
        task=StoredTask(text=text, url=form.url, params={"name": "Ada Park"}), origin=ORIGIN,
        status="unverified", reason="Nothing checked the outcome.", agent_calls=1, seconds=12.5,
        steps=steps, final=form,
    ).but(**changes)  # fmt: skip
    store.runs.save(run)
    return run


def a_twin_run(store):
    """Its one step clicks the first of three Edit buttons."""
    rows = {name: [Cell(column="Name", text=name)] for name in ("Ada", "Bo", "Cy")}
    edits = [Element(ref=name, role="button", name="Edit", row=name) for name in rows]
    step = Step(
        index=0, source="agent", action=Action(kind="click", ref="Ada"),
        screen=Screen(elements=edits, rows=rows), target=edits[0],
    )  # fmt: skip
    return a_run(store, steps=[step])


DIAGNOSIS = Diagnosis(
    step=1,
    cause="look-alike",
    compared_with="0123456789ab",
    signals=[
        Signal(kind="task", detail="The check failed."),
        Signal(kind="step", step=1, detail="It raised an error."),
        Signal(kind="screen", step=1, detail="A message is new.", region=Box(10, 20, 300, 40)),
    ],
)


def a_skill(store, state="active", basis="sandbox", task="Add the supplier {name}", **changes):
    label, reason = changes.pop("label", "Save supplier"), changes.pop("reason", "")
    write = WriteSpec(
        method="POST", path="/api/save", fields={"name": "{name}"}, reply=ReplyShape(status=201)
    )
    steps = [
        SkillStep(kind="fill", target=Target(role="textbox", name="Name"), value="{name}"),
        SkillStep(
            kind="click", target=Target(role="button", name=label), writes=[write], risk=Risk.COSTLY
        ),
    ]
    skill = Skill(
        kind="composite", origin=ORIGIN, task=task, steps=steps, proposer="compilation",
        parameters=[Parameter(name="name", example="Ada Park")], source_run="0123456789ab",
    ).but(**changes)  # fmt: skip
    trial = Trial(task="Add the supplier Bo Li", passed_without=False, passed_with=True, fired=True)
    evidence = Evidence(basis=basis, trials=[trial], other_values=True)
    return store.skills.add(skill, evidence, state, reason=reason)


def a_request(name="Ada Park", **changes):
    return ApprovalRequest(
        kind="action", summary='click button "Delete"', subject='click button "Delete"',
        task=f"Delete the supplier {name}", origin=ORIGIN, record=f"{name} | Oslo",
        values={"name": name}, risk=Risk.IRREVERSIBLE, screenshot=b"\xff\xd8 a picture",
    ).but(**changes)  # fmt: skip
