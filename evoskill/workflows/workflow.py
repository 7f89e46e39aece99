"""The public face: define a workflow, run it, resume it."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from os import PathLike
from os.path import normpath
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

from filelock import FileLock, Timeout
from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from evoskill.errors import InputError
from evoskill.library import WrappedAgent
from evoskill.model import template
from evoskill.model.base import explain
from evoskill.model.documents import read_document
from evoskill.model.secret import Secrets
from evoskill.model.task import Task
from evoskill.model.workflow import WorkflowResult
from evoskill.store.files import private_folder
from evoskill.store.store import Store
from evoskill.surfaces import awaiting
from evoskill.workflows import checking, traces
from evoskill.workflows.censor import Censor
from evoskill.workflows.definition import Definition
from evoskill.workflows.engine import Engine
from evoskill.workflows.logbook import Decision, Logbook, Stop
from evoskill.workflows.preview import KnownLoop, known_loops
from evoskill.workflows.tasks import TaskMaker

if TYPE_CHECKING:
    from evoskill.runtime.result import RunResult

Inputs = Mapping[str, Any] | None
Perform = Callable[[Task, str], "RunResult"]


class Workflow:
    """Skills, tasks and functions in order. `source` is a YAML file, or the same as a mapping.

    `functions` are what its `call` steps may name.
    """

    def __init__(
        self,
        source: str | PathLike[str] | Mapping[str, Any],
        *,
        functions: Mapping[str, Callable[..., Any]] | None = None,
    ) -> None:
        if not isinstance(source, str | PathLike | Mapping):
            raise InputError(f"a workflow is a file or a mapping, not {type(source).__name__}")
        if not isinstance(functions, Mapping | None):
            raise InputError("`functions` is a mapping of names to functions")
        self._functions = dict(functions or {})
        self._file = None if isinstance(source, Mapping) else Path(source).absolute()
        try:
            self._definition = (
                Definition.model_validate(source)
                if isinstance(source, Mapping)
                else read_document(Path(source), Definition)
            )
        except ValidationError as error:
            raise InputError(f"bad workflow: {explain(error)}") from None
        self._folder = self._file.parent if self._file else Path.cwd()
        self._name = self._definition.name or (self._file.stem if self._file else "")
        if not self._name:
            raise InputError("a workflow that is given as a mapping needs a `name`")
        checking.check_names(self._definition)
        checking.check_functions(self._definition, self._functions)

    def run(
        self, agent: WrappedAgent, inputs: Inputs = None, *,
        secrets: Secrets | None = None, page: Any = None,
    ) -> WorkflowResult:  # fmt: skip
        """Do each task through `agent`, until all are done or one is not a proven success."""
        return self._start(_store_of(agent), self._blocking(agent, page), inputs, secrets)

    def resume(
        self, agent: WrappedAgent, run_id: str, decision: Decision | None = None, *,
        inputs: Inputs = None, secrets: Secrets | None = None, page: Any = None,
    ) -> WorkflowResult:  # fmt: skip
        """Go on from where a run stopped. `decision` is a person's word on the step it stopped at.

        `inputs` replace those of the same names that the run was started with.
        """
        store, perform = _store_of(agent), self._blocking(agent, page)
        return self._resume(store, perform, run_id, decision, inputs, secrets)

    async def arun(
        self, agent: WrappedAgent, inputs: Inputs = None, *,
        secrets: Secrets | None = None, page: Any = None,
    ) -> WorkflowResult:  # fmt: skip
        """`run` for an asynchronous agent and page. Any function may be a coroutine function."""
        store, perform = _store_of(agent), _awaiting(agent, page)
        return await awaiting.run_sync(self._start, store, perform, inputs, secrets)

    async def aresume(
        self, agent: WrappedAgent, run_id: str, decision: Decision | None = None, *,
        inputs: Inputs = None, secrets: Secrets | None = None, page: Any = None,
    ) -> WorkflowResult:  # fmt: skip
        store, perform = _store_of(agent), _awaiting(agent, page)
        return await awaiting.run_sync(
            self._resume, store, perform, run_id, decision, inputs, secrets
        )

    def abandon(self, agent: WrappedAgent, run_id: str) -> WorkflowResult:
        """Give a run up, so that one with the same inputs may start. Nothing is undone."""
        return _store_of(agent).workflows.abandon(run_id)

    def _blocking(self, agent: WrappedAgent, page: Any) -> Perform:
        called = (self._functions[step.call] for step in self._definition.nested() if step.call)
        if any(map(awaiting.is_async, (*called, page, agent._agent, *vars(agent._hooks).values()))):
            raise InputError(
                "the agent, page, a hook or a function is asynchronous: use `arun` or `aresume`"
            )
        run = agent._for_workflow().run
        return lambda task, request_id: run(task, page=page, request_id=request_id)

    def _start(
        self, store: Store, perform: Perform, inputs: Inputs, secrets: Secrets | None
    ) -> WorkflowResult:
        maker, given, _ = self._prepare(store, inputs, secrets)
        censor = Censor(maker.secrets)
        run = WorkflowResult(
            name=self._name, source=str(self._file or ""), inputs=censor.storable(given)
        )
        with _alone(store, run.id):
            store.workflows.start(run, self._identity(censor, given))
            return self._conduct(run, maker, perform, given, None)

    def _resume(
        self, store: Store, perform: Perform, run_id: str, decision: Decision | None,
        inputs: Inputs, secrets: Secrets | None,
    ) -> WorkflowResult:  # fmt: skip
        if decision not in (None, *get_args(Decision)):
            raise InputError(f"a decision is one of {', '.join(get_args(Decision))}")
        with _alone(store, store.workflows.get(run_id).id):
            run = store.workflows.get(run_id)
            if run.name != self._name:
                raise InputError(f"run {run.id} is of the workflow {run.name}, not {self._name}")
            if run.is_over:
                return run
            if decision and not any(step.is_open for step in run.steps[-1:]):
                raise InputError(f"run {run.id} stopped between steps, so there is none to decide")
            maker, given, _ = self._prepare(store, inputs, secrets, run.inputs)
            censor = Censor(maker.secrets)
            store.workflows.add_identity(run.id, self._identity(censor, given))
            kept = censor.storable(given)
            store.workflows.amend(run.id, status="running", reason="", inputs=kept)
            return self._conduct(run, maker, perform, given, decision)

    def _identity(self, censor: Censor, inputs: dict[str, Any]) -> str:
        """What a run would share with one that it repeats, however its files' paths are spelled."""
        starts = (template.parse(step.csv)[0] for step in self._definition.nested() if step.csv)
        files = {part.name for part in starts if isinstance(part, template.Slot)} & inputs.keys()
        paths = {name: normpath(Path.cwd() / str(inputs[name])) for name in files}
        return censor.digest([self._name, inputs | paths])

    def _prepare(
        self, store: Store, inputs: Inputs, secrets: Secrets | None, earlier: Inputs = None
    ) -> tuple[TaskMaker, dict[str, Any], list[KnownLoop]]:
        definition = self._definition
        if not isinstance(inputs, Mapping | None) or not isinstance(secrets, Mapping | None):
            raise InputError("a workflow's inputs and secrets are mappings of names to values")
        try:
            given = {**definition.defaults, **(earlier or {}), **(inputs or {})}
            given = to_jsonable_python(given, fallback=str, inf_nan_mode="strings")
        except ValueError as error:
            raise InputError(f"the workflow's inputs are not plain data: {error}") from None
        _require_exactly("input", {*definition.inputs, *definition.defaults}, given)
        _require_exactly("secret", {*definition.secret_names}, secrets or {})
        maker = TaskMaker(definition, store, Task(self._name, secrets=secrets or {}).secrets)
        checking.check_tasks(maker)
        return maker, given, known_loops(maker, given, self._folder)

    def _preview(self, store: Store, inputs: Inputs) -> list[KnownLoop]:
        """Check it as `run` would, and give the rows that are known at the start."""
        *_, loops = self._prepare(store, inputs, dict.fromkeys(self._definition.secret_names, ""))
        hide = Censor({}).storable
        return [loop._replace(rows=hide(loop.rows), used=hide(loop.used)) for loop in loops]

    @traces.workflow
    def _conduct(
        self, run: WorkflowResult, maker: TaskMaker, perform: Perform,
        inputs: dict[str, Any], decision: Decision | None,
    ) -> WorkflowResult:  # fmt: skip
        censor, records = Censor(maker.secrets), maker.store.workflows
        logbook = Logbook(maker.store, run, censor, decision)
        engine = Engine(maker, self._functions, perform, logbook, censor, self._folder)
        try:
            outputs = engine.run(inputs)
        except Stop as stop:
            records.amend(run.id, status=stop.status, reason=censor.text(stop.reason))
        except BaseException as error:
            reason = f"It was cut short by {type(error).__name__}."
            records.amend(run.id, status="unknown", reason=reason)
            raise
        else:
            reason = "Every step is done."
            records.amend(run.id, status="success", reason=reason, outputs=censor.storable(outputs))
        return records.get(run.id)


def _store_of(agent: WrappedAgent) -> Store:
    if not isinstance(agent, WrappedAgent):
        raise InputError(f"a workflow runs on `library.wrap(...)`, not on {type(agent).__name__}")
    return agent._library._store


def _awaiting(agent: WrappedAgent, page: Any) -> Perform:
    if not all(part is None or awaiting.is_async(part) for part in (agent._agent, page)):
        raise InputError("the agent or the page is not asynchronous: use `run` or `resume`")

    def perform(task: Task, request_id: str) -> "RunResult":
        running: Awaitable[RunResult] = agent._for_workflow().arun(
            task, page=page, request_id=request_id
        )
        result: RunResult = awaiting.resolve(cast(Any, running))
        return result

    return perform


def _require_exactly(noun: str, declared: set[str], given: Mapping[str, Any]) -> None:
    if missing := sorted(declared - given.keys()):
        raise InputError(f"the workflow needs the {noun} {missing[0]!r}")
    if stray := sorted(given.keys() - declared, key=str):
        has = ", ".join(sorted(declared)) or "none"
        raise InputError(f"the workflow has no {noun} {stray[0]!r}; it has {has}")


@contextmanager
def _alone(store: Store, run_id: str) -> Iterator[None]:
    """For this machine. Between machines, a step is claimed in the database before it starts."""
    lock = FileLock(private_folder(store.folder / "locks") / f"workflow-{run_id}.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"run {run_id} is still under way") from None
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()
