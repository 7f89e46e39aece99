"""Skills to compare, store and exchange."""

from evoskill.model.evidence import Evidence, Trial
from evoskill.model.requests.reply import ReplyShape
from evoskill.model.risk import Risk
from evoskill.model.skill import Parameter, Skill, SkillStep
from evoskill.model.target import Scene, Target
from evoskill.model.write import WriteSpec

ORIGIN = "https://erp.acme-corp.com:8443"
FORM = Scene(path="/suppliers/new", headings=["New supplier"])
PROOF = Evidence(
    basis="sandbox", trials=[Trial(task="t", passed_with=True, fired=True)], other_values=True
)


def click(name, role="button", **changes):
    return SkillStep(kind="click", target=Target(role=role, name=name), scene=FORM).but(**changes)


def fill(label, value):
    return SkillStep(
        kind="fill", target=Target(role="textbox", name=label), value=value, scene=FORM
    )


def save(**fields):
    write = WriteSpec(method="POST", path="/api/save", fields=fields, reply=ReplyShape(status=201))
    return click("Save", writes=[write], risk=Risk.REVERSIBLE)


def supplier(task="Add the supplier {name}", *, name="name", extra=(), **changes):
    slot = f"{{{name}}}"
    steps = [fill("Name", slot), fill("City", "Oslo"), *extra, click("Details"), save(name=slot)]
    return Skill(
        kind="composite", origin=ORIGIN, task=task, steps=steps,
        parameters=[Parameter(name=name, example="Ada Park")],
    ).but(**changes)  # fmt: skip
