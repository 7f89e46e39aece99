"""A scripted solution for each template, to prove that it can be done. Never show one to an agent.

A solution starts on the template's start page and returns after its last action.
"""

from benchmarks.solutions import oscar, superset, wagtail
from benchmarks.solutions.common import Solution

SOLUTIONS: dict[str, Solution] = {**wagtail.solution, **oscar.solution, **superset.solution}
