"""A small skill for tests of the store."""

from evoskill.model.evidence import Evidence
from evoskill.model.skill import Parameter, Skill, SkillStep

ORIGIN = "https://erp.test"
EVIDENCE = Evidence(basis="sandbox", other_values=True)


def skill(task="Add the supplier {name}", key="Enter"):
    return Skill(
        kind="composite", origin=ORIGIN, task=task, steps=[SkillStep(kind="press", value=key)],
        parameters=[Parameter(name="name", example="Ada Park")], source_run="r1", fingerprint="f1",
    )  # fmt: skip
