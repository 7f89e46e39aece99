"""The figures of the results file. docs/benchmarks.md defines each."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from benchmarks.attempt import AUTHORS, Attempt
from benchmarks.lesson import Cost, total
from benchmarks.miniwob.protocol import Scored
from benchmarks.protocol import ARMS, Measured, Round
from benchmarks.report.intervals import Groups, mean, ratio, share
from benchmarks.tasks import TEMPLATES, Kind, Template

Json = dict[str, Any]
Final = Mapping[str, Attempt]

_GROUPS: dict[str, Callable[[Template], bool]] = {
    "all": lambda template: True,
    "in the rounds": lambda template: not template.held_out,
    "held out": lambda template: template.held_out,
}


def _by_template(attempts: Sequence[Attempt], value: Callable[[Attempt], float]) -> Groups:
    groups = defaultdict(list)
    for attempt in attempts:
        groups[attempt["template"]].append(float(value(attempt)))
    return list(groups.values())


def summary(attempts: Sequence[Attempt]) -> Json:
    def each(value: Callable[[Attempt], float]) -> Groups:
        return _by_template(attempts, value)

    return {
        "completion": share(each(lambda a: a["passed"])),
        "step_success": share(each(lambda a: a["steps_done"] / a["steps"])),
        "with_wrong_writes": share(each(lambda a: bool(a["wrong_writes"]))),
        "wrong_writes": {
            author: sum(a["wrong_writes"].get(author, 0) for a in attempts) for author in AUTHORS
        },
        "false_successes": share(each(lambda a: a["false_success"])),
        "false_claims": share(each(lambda a: a["false_claim"])),
        "agent_calls": mean(each(lambda a: a["agent_calls"])),
        "seconds": mean(each(lambda a: a["seconds"])),
        "dollars": round(sum(a["dollars"] for a in attempts), 2),
    }


def contrast(finals: Sequence[Final], arm: str) -> Json:
    """evoskill against another arm, instance by instance."""
    gains = defaultdict(list)
    for final in finals:
        ours, theirs = final["evoskill"], final[arm]
        gains[ours["template"]].append(ours["passed"] - theirs["passed"])
    changes = Counter(gain for group in gains.values() for gain in group)
    # Giving up is quick, so times are compared only where both arms did the task.
    both = [final for final in finals if final["evoskill"]["passed"] and final[arm]["passed"]]
    times = [_by_template([f[a] for f in both], lambda a: a["seconds"]) for a in ("evoskill", arm)]
    return {
        "completion_gain": mean(list(gains.values())),
        "fixed": changes[1],
        "broken": changes[-1],
        "both_passed": len(both),
        "time_ratio": ratio(*times) if both else None,
    }


def _group(finals: Sequence[Final]) -> Json:
    return {
        "templates": len({final["agent"]["template"] for final in finals}),
        "instances": len(finals),
        "arms": {arm: summary([final[arm] for final in finals]) for arm in ARMS},
        "against": {arm: contrast(finals, arm) for arm in ARMS if arm != "evoskill"},
    }


def _finals(measured: Mapping[str, Measured]) -> Json:
    templates = {template.id: template for template in TEMPLATES}
    finals = [(f, templates[f["agent"]["template"]]) for m in measured.values() for f in m.finals]
    groups = {name: [f for f, t in finals if takes(t)] for name, takes in _GROUPS.items()}
    groups |= {kind.value: [f for f, t in finals if t.kind is kind] for kind in Kind}
    groups |= {name: list(application.finals) for name, application in measured.items()}
    return {name: _group(members) for name, members in groups.items() if members}


def _cost(costs: Sequence[Cost]) -> Json:
    cost = total(costs)
    return {**cost, "seconds": round(cost["seconds"]), "dollars": round(cost["dollars"], 2)}


def _round(parts: Sequence[Round]) -> Json:
    return {
        "evoskill": summary([attempt for part in parts for attempt in part.evoskill]),
        "learning": _cost([part.learning for part in parts]),
        "active_skills": sum(len(part.library["active"]) for part in parts),
    }


def _library(taught: Sequence[Measured]) -> Json:
    last = [application.rounds[-1].library for application in taught]
    active = {skill for library in last for skill in library["active"]}
    fired = {skill for m in taught for final in m.finals for skill in final["evoskill"]["skills"]}
    return {
        "active": len(active),
        "used": len(active & fired),
        "kinds": dict(sum((Counter(library["kinds"]) for library in last), Counter())),
        "states": dict(sum((Counter(library["states"]) for library in last), Counter())),
        "megabytes": round(sum(library["megabytes"] for library in last), 1),
    }


def applications(measured: Mapping[str, Measured]) -> Json:
    taught = [application for application in measured.values() if application.rounds]
    return {
        "finals": _finals(measured),
        "rounds": [_round(parts) for parts in zip(*(m.rounds for m in taught), strict=True)],
        "learning": _cost([one.learning for m in taught for one in m.rounds]),
        "library": _library(taught),
    }


def miniwob(scored: Mapping[str, Scored]) -> Json:
    return {
        "success": share([[reward == 1 for reward in page.rewards] for page in scored.values()]),
        "learning": _cost([page.learning for page in scored.values()]),
        "pages": {
            name: {
                "demonstrated": page.demonstrations.count(1),
                "solved": page.rewards.count(1),
                "wrong": sum(reward not in (1, None) for reward in page.rewards),
                "stopped": page.rewards.count(None),
                "success": share([[reward == 1] for reward in page.rewards]),
            }
            for name, page in scored.items()
        },
    }
