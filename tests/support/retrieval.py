"""Skills and screens for tests of retrieval, which need no browser."""

from evoskill import Task
from evoskill.model import template
from evoskill.model.action import Action
from evoskill.model.evidence import Evidence
from evoskill.model.screen import Box, Element, Screen
from evoskill.model.skill import Parameter, Skill, SkillStep
from evoskill.model.target import Scene
from evoskill.model.trajectory import Run, Step, StoredTask
from evoskill.retrieval.retriever import retrieve
from evoskill.settings import Settings

ORIGIN = "https://erp.test"
EVIDENCE = Evidence(basis="sandbox", other_values=True)
WORDS = Settings(encoder="lexical", starter_pack=False)
CONTROLS = ("Home", "New", "Import", "Export", "Search", "Filter", "Help")


def screen(path="/suppliers", heading="Suppliers", controls=CONTROLS):
    buttons = [
        Element(role="button", name=name, box=Box(90 * i, 80, 80, 20))
        for i, name in enumerate(controls)
    ]
    elements = [Element(role="heading", name=heading), *buttons]
    return Screen(url=ORIGIN + path, width=1280, height=720, elements=elements)


def skill(task, path="/suppliers", heading="Suppliers", examples=None, **fields):
    examples = dict.fromkeys(sorted(template.names(task)), "Ada Park") | (examples or {})
    step = SkillStep(kind="press", value="Enter", scene=Scene(path=path, headings=[heading]))
    usual = {"kind": "composite", "origin": ORIGIN, "steps": [step]}
    parameters = [Parameter(name=name, example=value) for name, value in examples.items()]
    return Skill(**usual | {"task": task, "parameters": parameters} | fields)


def add(store, task, *place, state="active", **fields):
    return store.skills.add(skill(task, *place, **fields), EVIDENCE, state)


def past_run(store, text, shown=None):
    step = Step(index=0, source="agent", action=Action(kind="wait"), screen=shown or screen())
    run = Run(task=StoredTask(text=text), origin=ORIGIN, status="success", steps=[step])
    store.runs.save(run)
    return run.id


def repertoire(store, text, shown=None, settings=WORDS, picture=None, **task):
    found = retrieve(store, settings, Task(text, **task), ORIGIN)
    found.refine(shown or screen(), lambda: picture)
    return found


def served(*arguments, **more):
    return [bound.name for bound in repertoire(*arguments, **more).composites]
