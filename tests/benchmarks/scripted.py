"""Attempts and a stage that need no application."""

from benchmarks.journal import Journal
from benchmarks.protocol import Protocol

COST = {"seconds": 10.0, "replays": 4, "agent_calls": 2, "dollars": 0.5}
LIBRARY = {
    "active": ["a", "b"],
    "kinds": {"composite": 1, "atomic": 1},
    "states": {"active": 2, "rejected": 1},
    "megabytes": 1.5,
}


def attempt(template="oscar.add-partner", passed=True, **changes):
    return {
        "template": template, "passed": passed, "steps": 4, "steps_done": 4 if passed else 1,
        "wrong_writes": {}, "false_success": False, "false_claim": False, "agent_calls": 1,
        "seconds": 2.0, "dollars": 0.0, "skills": [], "run_id": "run", "why": "", "script": None,
        **changes,
    }  # fmt: skip


class Killed(BaseException):
    pass


class ScriptedStage:
    """The agent passes on `good_seeds`; evoskill passes from the second round on."""

    def __init__(self, good_seeds=(), lives=None):
        self.calls, self._good_seeds, self._lives = [], good_seeds, lives

    def _note(self, *call):
        if len(self.calls) == self._lives:
            raise Killed
        self.calls.append(call)

    def baseline(self, template, seed, script=None):
        self._note("cache" if script else "agent", template.id, seed)
        if script:
            return attempt(template.id, agent_calls=0, why=script["values"]["seed"])
        if seed in self._good_seeds:
            return attempt(template.id, script={"values": {"seed": str(seed)}, "moves": []})
        return attempt(template.id, passed=False, wrong_writes={"agent": 1})

    def practice(self, template, seed):
        self._note("practice", template.id, seed)
        return attempt(template.id, passed=seed > 0)

    def learn(self, key, templates, runs):
        self._note("learn", key, [template.id for template in templates])
        return COST

    def inventory(self):
        self._note("inventory")
        return LIBRARY

    def final(self, template, seed):
        self._note("final", template.id, seed)
        return attempt(template.id, agent_calls=0, seconds=1.0, skills=["a"])


def measure(plan, stage, folder, evoskill="evoskill"):
    protocol = Protocol(plan, stage, Journal(folder / "baselines"), Journal(folder / evoskill))
    return protocol.measure(plan.templates("oscar4"))
