"""Skills for the tests of the commands that change a library."""

from evoskill.learning.candidate import Candidate
from evoskill.learning.gate.admission import Admission
from evoskill.learning.gate.decision import GateDecision
from evoskill.learning.gate.gate import Ruling
from evoskill.learning.report import LearnReport
from tests.curation.samples import PROOF, supplier


def add(store, *args, **changes):
    return store.skills.add(supplier(*args, **changes), PROOF, "active")


def validated(store, name, rejection=""):
    (waiting,) = store.skills.waiting(name)
    decision = GateDecision("admit", "proved", "")
    if rejection:
        decision = GateDecision("reject", "failed", rejection)
    ruling = Ruling(Candidate(waiting.skill, stored=waiting), decision, PROOF)
    return Admission(store, LearnReport()).admit(ruling)
