"""`evoskill runs shadow`: what skills would have done."""

from collections import Counter
from typing import Any

from evoskill.cli.io.console import (
    coloured,
    count,
    dollars,
    duration,
    fields,
    heading,
    joined,
    lines,
    print_json,
    say,
    styled,
    table,
)
from evoskill.cli.options import JsonOption, LibraryOption, open_store
from evoskill.curation.run_words import skill_name
from evoskill.model.trajectory import Run

_DEPARTURES_SHOWN = 10


def report(as_json: JsonOption = False, library: LibraryOption = None) -> None:
    """Report what skills would have done and saved in shadow runs.

    A run counts as saved if the skill would have made the same writes as the agent, and the run
    is a success or unverified. The time is the agent's: the skill's own is not taken off.
    """
    with open_store(library) as store:
        by_id: dict[str, list[Run]] = {}
        for run in store.runs.summaries():
            if run.shadow:
                by_id.setdefault(run.shadow.skill, []).append(run)
        by_skill = {skill_name(store, skill): runs for skill, runs in by_id.items()}
    total = _totals([run for runs in by_skill.values() for run in runs])
    skills = [{"skill": name, **_totals(runs)} for name, runs in by_skill.items()]
    departures = [
        {"run": run.id, "skill": name, "outcome": run.shadow.outcome, "detail": run.shadow.detail}
        for name, runs in by_skill.items()
        for run in runs
        if run.shadow and run.shadow.outcome != "same"
    ]
    if as_json:
        print_json({"total": total, "skills": skills, "departures": departures})
    elif skills:
        _print(total, skills, departures)
    else:
        say("No skill has matched a shadow run. Learn one, then use `evoskill run --shadow`.")


def _totals(runs: list[Run]) -> dict[str, Any]:
    outcomes = Counter(run.shadow.outcome for run in runs if run.shadow)
    saved = [
        run
        for run in runs
        if run.shadow and run.shadow.outcome == "same" and run.status in ("success", "unverified")
    ]
    return {
        "runs": len(runs),
        "same": outcomes["same"],
        "different": outcomes["different"],
        "stopped": outcomes["stopped"],
        "agent_calls": sum(run.agent_calls for run in saved),
        "seconds": round(sum(run.seconds for run in saved), 3),
        "cost": round(sum(run.usage.cost for run in saved), 6),
    }


def _print(
    total: dict[str, Any], skills: list[dict[str, Any]], departures: list[dict[str, str]]
) -> None:
    say(
        f"In {count(total['runs'], 'shadow run')}, skills would have saved "
        f"{count(total['agent_calls'], 'agent call')}, which took {duration(total['seconds'])} "
        f"and cost {dollars(total['cost'])}.",
        style="bold",
    )
    say()
    counted = ("runs", "same", "different", "stopped", "agent_calls")
    table(
        ["Skill", "Runs", "Same", "Different", "Stopped", "Calls", "Time", "Cost"],
        (
            [s["skill"], *(str(s[k]) for k in counted), duration(s["seconds"]), dollars(s["cost"])]
            for s in skills
        ),
        wrap=["Skill"],
    )
    if departures:
        heading("Where a skill would not have done as the agent did")
        fields(
            (
                styled(d["run"], "cyan"),
                lines([joined(d["skill"], coloured(d["outcome"])), d["detail"]]),
            )
            for d in departures[:_DEPARTURES_SHOWN]
        )
        if more := departures[_DEPARTURES_SHOWN:]:
            say(f"  and {len(more)} more, which --json lists", style="dim")
