"""A run, told to a person. Steps are numbered from 1."""

from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from evoskill.cli.output import (
    Cell,
    coloured,
    count,
    dollars,
    duration,
    fields,
    heading,
    joined,
    lines,
    moment,
    say,
    styled,
    title,
    unbroken,
)
from evoskill.errors import EvoskillError
from evoskill.model.screen import Box
from evoskill.model.text import quote
from evoskill.model.trajectory import Diagnosis, Run, Step
from evoskill.model.write import Write

if TYPE_CHECKING:
    from evoskill.store.store import Store

_FIELDS_SHOWN = 12
_JUDGES = {
    "check": "the check function", "expect": "the task's expectation", "person": "a person",
    "skill": "the skill's postconditions",
}  # fmt: skip
_SOURCES = {"skill": "by a skill", "guard": "by a guard"}
SHADOW_OUTCOMES = {
    "same": "would have done the same",
    "different": "would have done otherwise",
    "stopped": "would have stopped",
}


def skill_name(store: "Store", skill_id: str) -> str:
    try:
        return store.skills.get(skill_id).name
    except EvoskillError:  # a damaged skill must not hide the runs that used it
        return skill_id


def done_by(run: Run) -> str:
    doers = ["skill"] * bool(run.skills) + ["agent"] * bool(run.agent_calls)
    return "+".join(doers)


def diagnosis_of(run: Run) -> Diagnosis | None:
    if run.diagnosis or run.status != "failed":
        return run.diagnosis
    from evoskill.learning.blame import diagnose

    return diagnose(run, None)


def screenshot_of(store: "Store", run: Run, index: int | None) -> Path | None:
    """Of the screen before a step, or of the last screen."""
    from evoskill.store.runs import FINAL

    path = store.runs.screenshot_path(run.id, FINAL if index is None else index)
    return path if path.exists() else None


def print_outcome(store: "Store", run: Run) -> None:
    title(f"Run {run.id}", run.status)
    fields([("Reason", run.reason), *_results(store, run), ("Wrote", writes(run.writes))])


def print_summary(store: "Store", run: Run) -> None:
    values = [f"{name} = {value}" for name, value in run.task.params.items()]
    values += [f"{name} (secret)" for name in run.task.secret_names]
    proposal = ""
    if run.proposed_verdict is not None and not run.judge:
        proposal = f"{'success' if run.proposed_verdict else 'failure'}: {run.proposed_reason}"
    title(f"Run {run.id}", run.status)
    fields(
        [
            ("Task", run.task.text),
            ("Values", lines(values)),
            ("Address", run.task.url or run.origin),
            ("Started", moment(run.started) + f", in the {run.mode}" * (run.mode != "live")),
            ("Reason", run.reason),
            ("Judged by", _JUDGES.get(run.judge, "") if run.judge != "person" else ""),
            ("Model says", proposal.rstrip(": ")),
            *_results(store, run),
            ("Outage", run.outage),
            ("Unrecorded", lines(run.unrecorded)),
            ("Learning", run.lesson),
        ]
    )


def _results(store: "Store", run: Run) -> list[tuple[Cell, Cell]]:
    doers = [f"the skill {skill_name(store, skill)}" for skill in run.skills]
    doers += ["the agent"] * bool(run.agent_calls)
    work = f"{count(len(run.steps), 'step')} in {duration(run.seconds)}"
    if doers:
        work += f", by {' and '.join(doers)}" + ", with no agent call" * (not run.agent_calls)
    usage, shadow = run.usage, run.shadow
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    would = shadow and f"{skill_name(store, shadow.skill)} {SHADOW_OUTCOMES[shadow.outcome]}"
    return [
        ("Work", work),
        ("Hand-over", run.skill_stop if run.skill_stop not in run.reason else ""),
        ("Model", f"{dollars(usage.cost)} ({tokens})" if usage.cost or usage.input_tokens else ""),
        ("Outputs", lines(f"{name} = {value}" for name, value in run.outputs.items())),
        ("Shadow", joined(would, shadow.detail, between=": ") if shadow and would else ""),
    ]


def writes(sent: list[Write]) -> Text:
    return lines(map(_write, sent)) or styled("nothing", "dim")


def _write(write: Write) -> Text:
    filled = [f"{name}={quote(value, 60)}" for name, value in write.data.items() if value]
    if len(filled) > _FIELDS_SHOWN:
        filled[_FIELDS_SHOWN:] = [f"and {len(filled) - _FIELDS_SHOWN} more"]
    reply = write.reply or ("not sent" if write.outcome == "blocked" else "no answer")
    head = joined(str(write), coloured(write.outcome), f"({reply})")
    return joined(head, styled(", ".join(filled), "dim"))


def print_steps(run: Run, blamed: int | None = None) -> None:
    heading("Steps" if run.steps else "It took no step.")
    width = len(str(len(run.steps)))
    fields(
        (
            (
                styled(f"> {step.index + 1:>{width}}", "bold red")
                if step.index == blamed
                else f"  {step.index + 1:>{width}}",
                _step(step, blamed=step.index == blamed),
            )
            for step in run.steps
        ),
        indent=0,
    )


def _step(step: Step, *, blamed: bool) -> Text:
    action, notes = step.action, [_SOURCES.get(step.source, "")]
    if action.intent and (step.target is None or action.intent != step.target.title):
        notes.append(f"meant: {quote(action.intent)}")
    note = "; ".join(filter(None, notes))
    happened: list[Cell] = [
        joined(styled(str(step), "bold" * blamed), styled(note and f"({note})", "dim"))
    ]
    if step.error:
        happened.append(styled(f"→ {step.error}", "red"))
    elif action.kind == "read":
        happened.append(styled(f"→ read {quote(step.value or '')}", "dim"))
    elif str(step.effect) != "the screen changed" or step.value is None:  # typing needs no echo
        happened.append(styled(f"→ {step.effect}", "red" if step.effect.errors else "dim"))
    happened += [
        f"→ {'accepted' if d.accepted else 'dismissed'} the {d.kind} {quote(d.message)}"
        for d in step.dialogs
    ]
    happened += [f"→ downloaded {name}" for name in step.downloads]
    happened += [joined("→", _write(write)) for write in step.writes if not write.background]
    return lines(happened)


def print_diagnosis(run: Run, diagnosis: Diagnosis) -> None:
    heading("Why it failed")
    blamed = "No single step."
    if diagnosis.step is not None and diagnosis.step < len(run.steps):
        blamed = f"step {diagnosis.step + 1}, {run.steps[diagnosis.step]}"
    confidence = "low: the three signals do not all point at one step"
    if diagnosis.high_confidence:
        confidence = "high: all three signals agree"
    elif run.correction and run.correction.step == diagnosis.step:
        confidence = "a person pointed at this step"
    rows: list[tuple[Cell, Cell]] = [
        ("Blamed", blamed),
        ("Cause", diagnosis.cause if diagnosis.cause != "unknown" else ""),
        ("Confidence", confidence),
    ]
    for kind in ("task", "step", "screen"):
        signals = [signal for signal in diagnosis.signals if signal.kind == kind]
        said = [
            s.detail if s.step is None or kind == "task" else f"step {s.step + 1}: {s.detail}"
            for s in signals
        ]
        alone = kind == "screen" and not diagnosis.compared_with
        absent = "none: no passing run has been compared with it" if alone else "none"
        rows.append((f"{kind.title()} signal", lines(said) or styled(absent, "dim")))
        rows += [("Region", _region(s.region)) for s in signals if s.region]
    rows.append(("Compared with", diagnosis.compared_with and f"run {diagnosis.compared_with}"))
    if correction := run.correction:
        instead = correction.instead and f"should have used {quote(correction.instead)}"
        rows.append(("A person says", f"step {correction.step + 1} {instead or 'went wrong'}"))
    fields(rows)


def _region(box: Box) -> str:
    return f"{box.width:.0f} × {box.height:.0f} px at x {box.x:.0f}, y {box.y:.0f}"


def print_screenshots(store: "Store", run: Run, blamed: int | None = None) -> None:
    places = (*range(len(run.steps)), None)
    paths = {index: path for index in places if (path := screenshot_of(store, run, index))}
    if not paths:
        return
    heading("Screenshots")
    unbroken(f"  {next(iter(paths.values())).parent}")
    named = []
    if numbered := [index for index in paths if index is not None]:
        index = blamed if blamed in numbered and blamed is not None else numbered[0]
        named.append(f"{paths[index].name} is the screen before step {index + 1}")
    if None in paths:
        named.append(f"{paths[None].name} is the last screen")
    say(f"  {'; '.join(named)}.", style="dim")
