"""Printing a run for a person. Steps are numbered from 1."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from evoskill.cli.io import request_text, row_output
from evoskill.cli.io.console import (
    Cell,
    aside,
    count,
    duration,
    fields,
    heading,
    joined,
    lines,
    moment,
    say,
    say_unwrapped,
    styled,
    title,
)
from evoskill.curation import run_words as words
from evoskill.curation.run_requests import lookups_line
from evoskill.model.screen import Box
from evoskill.model.trajectory import Diagnosis, Run, Step

if TYPE_CHECKING:
    from evoskill.store.store import Store

_ROWS_SHOWN = 20


def screenshot_of(store: "Store", run: Run, index: int | None) -> Path | None:
    """The screenshot taken before step `index`, or the last one for None, if it is on disk."""
    from evoskill.store.runs import FINAL

    path = store.runs.screenshot_path(run.id, FINAL if index is None else index)
    return path if path.exists() else None


def print_outcome(store: "Store", run: Run) -> None:
    title(f"Run {run.id}", run.status)
    fields([("Reason", run.reason), ("Wrote", request_text.wrote(run)), *_results(store, run)])


def print_summary(store: "Store", run: Run, *, with_writes: bool = True) -> None:
    title(f"Run {run.id}", run.status)
    started, looked_up = moment(run.started), lookups_line(run)
    if run.mode != "live":
        started += f", in the {run.mode}"
    fields(
        [
            ("Task", run.task.text),
            ("Values", lines(words.values(run))),
            ("Wrote", request_text.wrote(run) if with_writes else ""),
            (
                "Lookups",
                joined(looked_up, aside(looked_up and "`runs show --requests` lists them")),
            ),
            ("Address", run.task.url or run.origin),
            ("Started", started),
            ("Reason", run.reason),
            ("Judged by", words.judged_by(run) if run.judge != "person" else ""),
            ("Model says", words.proposal(run)),
            *_results(store, run),
            ("Outage", run.outage),
            ("Unrecorded", lines(run.unrecorded)),
            ("Learning", run.lesson),
        ]
    )


def _results(store: "Store", run: Run) -> list[tuple[Cell, Cell]]:
    actors = [f"the skill {words.skill_name(store, skill)}" for skill in run.skills]
    if run.agent_calls:
        actors.append("the agent")
    work = f"{count(len(run.steps), 'step')} in {duration(run.seconds)}"
    if actors:
        work += f", by {' and '.join(actors)}"
        if not run.agent_calls:
            work += ", with no agent call"
    return [
        ("Work", work),
        ("Hand-over", run.skill_stop if run.skill_stop not in run.reason else ""),
        ("No skill", run.closest if run.closest not in run.reason else ""),
        ("Model", words.spending(run)),
        ("Outputs", lines(_outputs(run))),
        ("Shadow", words.shadow(store, run)),
    ]


def _outputs(run: Run) -> Iterator[str]:
    lists = row_output.lists_in(run.outputs)
    for name, value in run.outputs.items():
        if (rows := lists.get(name)) is None:
            yield f"{name} = {value}"
            continue
        more = ", of which --json has all" if len(rows) > _ROWS_SHOWN else ""
        yield f"{name}: {count(len(rows), 'row')}{more}"
        for row in rows[:_ROWS_SHOWN]:
            yield "  " + ", ".join(f"{column} = {cell}" for column, cell in row.items())


def print_steps(run: Run, blamed: int | None = None) -> None:
    heading("Steps" if run.steps else "It took no step.")
    width = len(str(len(run.steps)))
    rows: list[tuple[Cell, Cell]] = []
    for step in run.steps:
        number, is_blamed = f"{step.index + 1:>{width}}", step.index == blamed
        label = styled(f"> {number}", "bold red") if is_blamed else f"  {number}"
        rows.append((label, _step(step, blamed=is_blamed)))
    fields(rows, indent=0)


def _step(step: Step, *, blamed: bool) -> Text:
    action = styled(str(step), "bold" if blamed else "")
    parts: list[Cell] = [joined(action, aside(words.note(step)))]
    if not _only_entered_value(step):
        style = "red" if step.error or step.effect.errors else "dim"
        parts.append(styled(f"→ {words.outcome(step)}", style))
    parts += [f"→ {effect}" for effect in words.side_effects(step)]
    writes = [write for write in step.writes if not write.background]
    parts += [joined("→", outcome) for outcome in request_text.outcomes(writes)]
    return lines(parts)


def _only_entered_value(step: Step) -> bool:
    """Whether the step entered a value and nothing else came of it, which needs no line."""
    if step.value is None or step.error or step.action.kind == "read":
        return False
    effect = step.effect
    return effect.changed and not (effect.navigated or effect.appeared or effect.errors)


def print_diagnosis(run: Run, diagnosis: Diagnosis) -> None:
    heading("Why it failed")
    blamed = "No single step."
    if diagnosis.step is not None and diagnosis.step < len(run.steps):
        blamed = f"step {diagnosis.step + 1}, {run.steps[diagnosis.step]}"
    rows: list[tuple[Cell, Cell]] = [
        ("Blamed", blamed),
        ("Cause", diagnosis.cause if diagnosis.cause != "unknown" else ""),
        ("Confidence", words.certainty(run, diagnosis)),
    ]
    for kind in ("task", "step", "screen"):
        signals = lines(words.signals(diagnosis, kind))
        absent = styled(words.no_signal(diagnosis, kind), "dim")
        rows.append((f"{kind.title()} signal", signals or absent))
        regions = (s.region for s in diagnosis.signals if s.kind == kind and s.region)
        rows += [("Region", _region(region)) for region in regions]
    if diagnosis.compared_with:
        rows.append(("Compared with", f"run {diagnosis.compared_with}"))
    if run.correction:
        rows.append(("A person says", words.correction(run.correction, run.steps)))
    fields(rows)


def _region(box: Box) -> str:
    return f"{box.width:.0f} × {box.height:.0f} px at x {box.x:.0f}, y {box.y:.0f}"


def print_screenshots(store: "Store", run: Run, blamed: int | None = None) -> None:
    indexes = (*range(len(run.steps)), None)
    paths = {index: path for index in indexes if (path := screenshot_of(store, run, index))}
    if not paths:
        return
    heading("Screenshots")
    say_unwrapped(f"  {next(iter(paths.values())).parent}")
    legend = []
    if numbered := [index for index in paths if index is not None]:
        index = blamed if blamed in numbered and blamed is not None else numbered[0]
        when = "just after" if run.steps[index].picture_may_be_late else "before"
        legend.append(f"{paths[index].name} is the screen {when} step {index + 1}")
    if None in paths:
        legend.append(f"{paths[None].name} is the last screen")
    say(f"  {'; '.join(legend)}.", style="dim")
