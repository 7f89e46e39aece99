"""Printing the requests of a run or a skill."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from rich.text import Text

from evoskill.cli.io.console import (
    Cell,
    aside,
    coloured,
    fields,
    heading,
    joined,
    lines,
    say,
    styled,
)
from evoskill.curation import run_requests, run_words, skill_requests
from evoskill.curation.display import tally
from evoskill.curation.run_requests import Commit
from evoskill.curation.skill_requests import Declared
from evoskill.model.skill import Skill
from evoskill.model.trajectory import Run
from evoskill.model.write import Write

_IN_FULL = 3


def outcome(write: Write) -> Text:
    return joined(str(write), coloured(write.outcome), f"({run_words.reply(write)})")


def wrote(run: Run) -> Text:
    """After the first few, a write that was accepted and has no field of its own is only named."""
    commits = run_requests.commits(run)
    shown, bare = commits[:_IN_FULL], []
    for commit in commits[_IN_FULL:]:
        write = commit.write
        if commit.entered or commit.others or write.is_partial or write.outcome != "accepted":
            shown.append(commit)
        else:
            bare.append(write)
    rest = f"Also accepted, {_named(bare)}" if bare else ""
    return lines([*map(_commit, shown), rest]) or styled("nothing", "dim")


def outcomes(writes: Sequence[Write]) -> list[Text]:
    """A line for each write of a step. Many that were accepted share one."""
    accepted = [write for write in writes if write.outcome == "accepted"]
    if len(accepted) <= _IN_FULL:
        return [*map(outcome, writes)]
    others = (write for write in writes if write.outcome != "accepted")
    return [joined(coloured("accepted"), _named(accepted)), *map(outcome, others)]


def _named(writes: Iterable[Write]) -> str:
    return tally(Counter(map(str, writes)), limit=None)


def _commit(commit: Commit) -> Text:
    rest = ", ".join(filter(None, [*map(str, commit.others), commit.folded]))
    return lines(
        [
            f"Step {commit.number}, {commit.control}",
            outcome(commit.write),
            *(f"  {field}" for field in commit.entered),
            styled(rest and f"  {rest}", "dim"),
            styled(
                "  It was too large or too deep to be read whole." * commit.write.is_partial,
                "yellow",
            ),
        ]
    )


def print_requests(run: Run) -> None:
    """Every request in full, under the pattern that names it in a setting."""
    sent = [(step.index + 1, write) for step in run.steps for write in step.writes]
    heading("Requests" if sent else "It sent no request that could have written.")
    rows: list[tuple[Cell, Cell]] = [(f"Step {n}", _in_full(write)) for n, write in sent]
    fields([*rows, ("Context", styled(_pairs(run_requests.context_of(run)), "dim"))])
    if sent:
        say("  The settings `reads` and `writes` take each first line as it stands.", style="dim")


def _in_full(write: Write) -> Text:
    role = "lookup" if write.background else "write"
    why = run_requests.why_lookup(write) if write.background else write.outcome
    return lines(
        [
            *(styled(pattern, "cyan") for pattern in run_requests.patterns(write)),
            joined(joined(role, why, between=": "), aside(run_words.reply(write))),
            styled(_pairs(run_requests.own_fields(write).items()), "dim"),
        ]
    )


def _pairs(pairs: Iterable[tuple[str, str]]) -> str:
    return ", ".join(f'{name}="{value}"' for name, value in pairs)


def print_declared(skill: Skill, names: Mapping[str, str], *, stderr: bool = False) -> None:
    """What a skill writes. `names` are those of its other requests, by kind."""
    heading("Writes" if skill.writes else "It declares no write.", stderr=stderr)
    incidental = tally(skill_requests.named(skill.incidental, names), limit=None)
    fields(
        [
            *((f"Step {w.number}", _declared(w)) for w in skill_requests.declared(skill)),
            ("Incidental", incidental and f"{incidental} (may write at any step; not checked)"),
            ("Lookups", tally(skill_requests.named(skill.background, names), limit=None)),
        ],
        stderr=stderr,
    )


def _declared(write: Declared) -> Text:
    return lines(
        [
            write.control,
            joined(str(write.spec), styled(write.reply, "dim")),
            *(f"  {line}" for line in (*write.fields, *write.keys)),
            *(styled(f"  {caution}", "yellow") for caution in write.cautions),
        ]
    )
