"""`evoskill skills list` and `skills show`."""

from typing import Annotated

import typer

from evoskill.cli.io import json_output, request_text
from evoskill.cli.io.console import (
    Cell,
    aside,
    coloured,
    console,
    fields,
    heading,
    joined,
    lines,
    moment,
    print_file,
    print_json,
    say,
    styled,
    table,
    title,
)
from evoskill.cli.options import MAX_INTEGER, JsonOption, LibraryOption, open_store
from evoskill.curation import skill_words as words
from evoskill.curation.skill_requests import request_names
from evoskill.errors import InputError
from evoskill.model import template
from evoskill.model.alias import Alias
from evoskill.model.evidence import Evidence, Trial
from evoskill.model.skill import SkillStep, State, StoredSkill

SkillArgument = Annotated[
    str, typer.Argument(metavar="SKILL", help="A skill's name, its id, or the start of its id.")
]
_WIDE_TERMINAL = 110  # columns from which Kind and Uses fit
_HASH_LENGTH = 16
_WAITS = {"candidate": "waits to be validated", "pending": "waits in `evoskill review`"}


def list_skills(
    state: Annotated[
        State | None,
        typer.Option(
            "--state",
            metavar="STATE",
            help="Only these: active, pending, trial, suspect, dormant, candidate, rejected or "
            "retired.",
        ),
    ] = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """List skills, the most trusted first."""
    with open_store(library, reading=True) as store:
        skills = store.skills.select(states=[state] if state else None, partial=True)
        listed = {(stored.id, stored.version) for stored in skills}
        waiting_versions = [s for s in store.skills.waiting() if (s.id, s.version) not in listed]
    skills += [stored for stored in waiting_versions if stored.state == state]
    if as_json:
        print_json([json_output.skill_summary(stored) for stored in skills])
        return
    if not skills:
        say(f"No skill is {state}." if state else "No skills yet. `evoskill learn` makes them.")
        return
    wide = console().width >= _WIDE_TERMINAL
    table(
        ["Skill", "Kind", "State", "Risk", "Confidence", "Uses", "Evidence"],
        (
            [
                styled(stored.name, "cyan"),
                stored.skill.kind,
                coloured(stored.state),
                coloured(stored.skill.risk),
                f"{stored.confidence:.0%}" if stored.confidence else "",
                str(stored.successes + stored.failures),
                _evidence_score(stored.evidence),
            ]
            for stored in skills
        ),
        wrap=["Skill"],
        hide=[] if wide else ["Kind", "Uses"],
    )
    if any(stored.evidence and stored.evidence.weak for stored in skills):
        say("* Weaker evidence: not replayed on the application itself.", style="dim")
    for stored in skills:
        if stored.skill.limit:
            say(f"{stored.name} is pinned: it runs {stored.skill.limit}.", style="dim")
    if state is None:
        for stored in waiting_versions:
            say(f"Version {stored.version} of {stored.name} {_WAITS[stored.state]}.", style="dim")


def _evidence_score(evidence: Evidence | None) -> str:
    score = words.score(evidence)
    return f"{score}*" if evidence and evidence.weak else score


def show_skill(
    name: SkillArgument,
    version: Annotated[
        int | None,
        typer.Option(
            "--version", metavar="N", min=1, max=MAX_INTEGER, help="Default: the current one."
        ),
    ] = None,
    as_yaml: Annotated[
        bool,
        typer.Option(
            "--yaml", help="Print its newest text for `skills edit --file`. Nothing is removed."
        ),
    ] = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Show a skill's steps, writes, evidence and versions."""
    from evoskill.retrieval.catalog import describe

    if as_yaml and as_json:
        raise InputError("give --yaml or --json, not both")
    with open_store(library, reading=True) as store:
        if as_yaml:
            from evoskill.curation.changes import as_text, newest

            print_file(as_text(store.skills.get(name, version) if version else newest(store, name)))
            return
        stored = store.skills.get(name, version)
        versions, current = store.skills.versions(stored.id), store.skills.get(stored.id).version
        others = [
            member.name for member in store.skills.family(stored.id) if member.id != stored.id
        ]
        names, aliases = (
            request_names(store, stored.skill),
            store.aliases.of([stored.id])[stored.id],
        )
        inputs = describe(store, stored).input_schema
    if as_json:
        detail = json_output.skill_detail(stored, versions, names)
        print_json(detail | {"input_schema": inputs, "aliases": [*map(json_output.alias, aliases)]})
        return
    _print_summary(stored, others, aliases, is_current=stored.version == current)
    print_procedure(stored, names)
    if stored.skill.pitfalls:
        heading("Pitfalls")
        fields(("-", template.show(pitfall)) for pitfall in stored.skill.pitfalls)
    if stored.evidence:
        print_evidence(stored.evidence)
    _print_provenance(stored, versions, current)


def _print_summary(
    stored: StoredSkill, others: list[str], aliases: list[Alias], *, is_current: bool
) -> None:
    skill, rejected = stored.skill, stored.state == "rejected"
    usage = words.record(stored)
    remedies = (
        "It does not run until it is approved in `evoskill review`. "
        "Or use `skills rollback`, `skills retire` or `skills regenerate`."
    )
    mend = f"Mend it with `evoskill skills edit {stored.name}`, or on the review page."
    is_draft = rejected and is_current and not (stored.code or skill.remainder)
    title(stored.name, stored.state, skill.kind)
    fields(
        [
            ("Rejected" if rejected else "Note", stored.reason),
            ("Next", remedies if stored.state == "suspect" else mend if is_draft else ""),
            ("Does", skill.describe() if skill.trigger else ""),
            (
                "Learned on" if skill.trigger else "Task",
                skill.with_limit(template.show(skill.task)),
            ),
            ("Also", lines(map(template.show, skill.wordings))),
            ("Aliases", lines(f"{template.show(a.wording)} (run {a.run})" for a in aliases)),
            ("On other UIs", ", ".join(others)),
            ("Prevents", skill.cause or ""),
            ("Parameters", lines(words.parameters(skill))),
            ("Origin", skill.origin),
            ("Risk", coloured(skill.risk)),
            ("Confidence", f"{stored.confidence:.0%} ({usage})" if stored.confidence else ""),
        ]
    )


def print_procedure(stored: StoredSkill, names: dict[str, str]) -> None:
    """`names` are those of the skill's lookups and incidental writes, by kind."""
    if stored.skill.is_lifted:  # its description says all that it does
        return
    request_text.print_declared(stored.skill, names)
    heading("Steps")
    steps = stored.skill.steps
    width = len(str(len(steps)))
    doubtful = stored.evidence.doubtful_step if stored.evidence else None
    fields((f"{at + 1:>{width}}", _step(step, at == doubtful)) for at, step in enumerate(steps))
    if stored.skill.remainder:
        heading("Left to the agent, as a hint")
        fields(("-", template.show(line)) for line in stored.skill.remainder)


def _step(step: SkillStep, is_doubtful: bool) -> Cell:
    risk = coloured(step.risk) if step.risk.needs_approval else ""
    mark = styled("<- in doubt", "yellow") if is_doubtful else ""
    return joined(step.describe(), aside("to log in" if step.login else ""), risk, mark)


def print_evidence(evidence: Evidence) -> None:
    heading("Evidence")
    fields([("", styled(words.basis(evidence), "yellow" if evidence.weak else ""))], indent=0)
    if evidence.trials:
        headers = ["Without", "With", "Fired", "Agent calls", "Trial"]
        table(headers, map(_trial, [*evidence.trials, *evidence.varied]), wrap=["Trial"], indent=2)


def _trial(trial: Trial) -> list[Cell]:
    def verdict(passed: bool | None) -> Cell:
        if passed is None:
            return "not run"
        return coloured("passed" if passed else "failed")

    what = joined(trial.task, aside(trial.variation))
    return [
        verdict(trial.passed_without),
        verdict(trial.passed_with),
        "yes" if trial.fired else "no",
        str(trial.agent_calls),
        lines([what, styled("" if trial.passed_with else trial.detail, "dim")]),
    ]


def _print_provenance(stored: StoredSkill, versions: list[StoredSkill], current: int) -> None:
    skill = stored.skill
    heading("Provenance")
    fields(
        [
            ("Id", stored.id),
            ("From run", skill.source_run),
            ("Proposer", skill.proposer),
            ("Platform", stored.platform),
            ("Hash", stored.content_hash[:_HASH_LENGTH]),
        ]
    )
    heading("Versions")
    fields(
        (
            str(version.version),
            joined(
                moment(version.validated),
                "current" if version.version == current else coloured(version.state),
                words.score(version.evidence),
                version.reason if version.version != current else "",
                between="  ",
            ),
        )
        for version in reversed(versions)
    )
