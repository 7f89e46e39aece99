"""From a job file to its cases: which skills meet which tasks."""

from collections.abc import Iterator
from hashlib import sha256
from itertools import islice, product
from pathlib import Path

from evoskill.curation.changes import newest
from evoskill.errors import InputError
from evoskill.jobs.records import Case, Plan, Subject
from evoskill.jobs.spec import Example, Job
from evoskill.learning.candidate import Candidate
from evoskill.learning.dedupe.general_form import source_origins
from evoskill.learning.gate.rules import check_rules
from evoskill.model import template
from evoskill.model.documents import read_document
from evoskill.model.skill import ANY_ORIGIN, IN_SERVICE, StoredSkill
from evoskill.model.text import quote
from evoskill.model.urls import origin_of
from evoskill.retrieval.matching.exact import bind, bind_wording
from evoskill.retrieval.starter_pack import starter_pack
from evoskill.settings import Settings
from evoskill.store.exchange.format import read_skill
from evoskill.store.store import Store

MAX_CASES = 20_000


def read_job(path: Path) -> Job:
    job = read_document(path, Job)
    return job.but(name=job.name.strip() or path.stem)


def plan_for(job: Job, folder: Path, store: Store, settings: Settings) -> Plan:
    origins = _origins(job, store, settings) | {ANY_ORIGIN}
    tested = _tested(job, folder, store, settings, origins)
    states = IN_SERVICE if job.validates else (*IN_SERVICE, "suspect")
    serving = store.skills.select(states=states, origins=origins)
    serving.sort(key=lambda stored: (stored.state != "suspect", stored.validated), reverse=True)
    others = [_subject(s) for s in serving if not job.validates or s.skill.kind == "atomic"]
    if settings.starter_pack:
        others += [Subject(name=bound.name, skill=bound.skill) for bound in starter_pack()]
    keys, names = {s.skill.key for s in tested}, {s.name for s in tested}
    others = [s for s in others if s.skill.key not in keys and s.name not in names]
    for name in (name for task in job.tasks for name in task.skills):
        if name not in names and job.skills != "candidates":
            raise InputError(f"a task names the skill {name!r}, which is not among the job's")
    only = {
        example.model_dump_json(): (example, task.skills)
        for task in job.tasks
        for example in task.examples(job.check)
    }
    tasks = [example for example, _ in only.values()]
    tested = [s.but(objection=s.objection or _untried_wording(s, tasks)) for s in tested]
    # A library may hold thousands of composites; the plan keeps those that a task calls for.
    others = [s for s in others if s.skill.kind == "atomic" or any(_does(s, t) for t in tasks)]
    plan = Plan(
        job=job, folder=str(folder), tasks=tasks, skills=[*tested, *others],
        tested=list(range(len(tested))), cases=[],
    )  # fmt: skip
    cases = list(islice(_cases(plan, [names for _, names in only.values()]), MAX_CASES + 1))
    if len(cases) > MAX_CASES:
        raise InputError(f"the job comes to more than {MAX_CASES:,} replays: split it")
    if not (job.validates or job.agent or any(s.skill.kind == "composite" for s in others)):
        raise InputError(
            "no skill of this library does any of the job's tasks, and the job has no agent. "
            "Check --library, the tasks' wording and `stands_for`."
        )
    return plan.but(cases=cases)


def _origins(job: Job, store: Store, settings: Settings) -> set[str]:
    """Those of the application that the sandbox is a copy of."""
    if job.sandbox.stands_for:
        return settings.origins_like(origin_of(job.sandbox.stands_for))
    stored = (*store.skills.select(states=(*IN_SERVICE, "suspect")), *store.skills.waiting())
    known = {s.skill.origin for s in stored} - {ANY_ORIGIN}
    own = origin_of(job.sandbox.url) if "{" not in job.sandbox.url else ""
    if own in known or not known:
        return settings.origins_like(own)
    if known <= (system := settings.origins_like(min(known))):
        return system
    raise InputError(
        f"the library has skills for {', '.join(sorted(known)[:5])}: say in the sandbox's "
        "`stands_for` which of them it is a copy of"
    )


def _subject(stored: StoredSkill) -> Subject:
    return Subject(
        name=stored.name, skill=stored.skill, id=stored.id, version=stored.version,
        state=stored.state,
    )  # fmt: skip


def _tested(
    job: Job, folder: Path, store: Store, settings: Settings, origins: set[str]
) -> list[Subject]:
    if isinstance(job.skills, list):
        if not job.skills:
            raise InputError("`skills` is an empty list: name some, or write active or candidates")
        found = [subject for name in job.skills for subject in _named(name, folder, store)]
        names = [subject.name for subject in found]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"the job has two skills called {twice}")
        for subject in found:
            if subject.skill.kind == "atomic" and not job.agent:
                raise InputError(f"{subject.name} is atomic: to validate it, name an `agent`")
            if subject.id and subject.skill.origin not in origins:
                raise InputError(f"{subject.name} is for {subject.skill.origin}: see `stands_for`")
    else:
        waiting = store.skills.waiting() if job.validates else []
        found = [
            _subject(s) for s in waiting if s.state == "candidate" and s.skill.origin in origins
        ]
    return [
        s.but(
            objection=_objection(s, store, settings, origins),
            fault=check_rules(Candidate(s.skill)) or "",
        )
        for s in found
    ]


def _objection(subject: Subject, store: Store, settings: Settings, origins: set[str]) -> str:
    if subject.state != "candidate" or subject.skill.origin != ANY_ORIGIN:
        return ""
    at_home = source_origins(store, settings, subject.skill) & origins
    return "It was learned on this application, and must win on another." if at_home else ""


def _untried_wording(subject: Subject, examples: list[Example]) -> str:
    """A merge retires the skill whose wording it takes on, so it must do that one's tasks too."""
    skill = subject.skill
    if subject.state != "candidate" or not skill.wordings:
        return ""
    tasks = [example.to_task("http://localhost", {}) for example in examples]
    for wording in (skill.task, *skill.wordings):
        if all(bind_wording(wording, skill.directions, skill.parameters, t) is None for t in tasks):
            return f"The job has no task like {quote(template.show(wording))}."
    return ""


def _named(name: str, folder: Path, store: Store) -> list[Subject]:
    """A skill of the library, with its waiting version first; or a file, or a folder of them."""
    if not (name.lower().endswith((".yaml", ".yml")) or "/" in name or "\\" in name):
        return [_subject(newest(store, name))]
    path = folder / name
    files = sorted(path.glob("*.y*ml")) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} holds no skill files")
    return [Subject(name=found.name, skill=found.skill) for found in map(read_skill, files)]


def _does(subject: Subject, example: Example) -> bool:
    return bind(subject.skill, example.to_task("http://localhost", {})) is not None


def _cases(plan: Plan, only: list[list[str]]) -> Iterator[Case]:
    job, skills = plan.job, plan.skills
    variations = [None, *dict.fromkeys(job.variations)]
    for number, task in enumerate(plan.tasks):
        fitting = [i for i, s in enumerate(skills) if s.skill.kind == "atomic" or _does(s, task)]
        at_hand = [index for index in fitting if index not in plan.tested]
        tried = [
            index for index in fitting
            if index in plan.tested and (job.agent or skills[index].skill.kind == "composite")
            and not skills[index].fault
            and (not only[number] or skills[index].name in only[number])
        ]  # fmt: skip
        arms: list[int | None] = [None, *tried] if tried or not job.validates else []
        for variation, repeat, arm in product(variations, range(1, job.repeats + 1), arms):
            said = (task.text, task.url, task.params, task.steps, task.secrets)
            judged = (task.expect and task.expect.model_dump(exclude_defaults=True), task.check)
            which = (variation, repeat, job.validates, None if arm is None else skills[arm].name)
            yield Case(
                id=sha256(repr((said, judged, which)).encode()).hexdigest()[:16], task=number,
                variation=variation, repeat=repeat, tests=arm,
                skills=at_hand if arm is None else [arm, *at_hand],
                control=job.validates and arm is None,
            )  # fmt: skip
