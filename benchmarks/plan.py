"""What one run of the benchmark covers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from benchmarks.apps import RELEASES
from benchmarks.miniwob.pages import PAGES
from benchmarks.tasks import Template, templates_for

# All below `VARIETY`, so that no two of them give a template the same task.
ROUND_SEEDS = (0, 1, 2, 3, 4, 5)
EXAMPLE_SEEDS = (6, 7)
FINAL_SEEDS = (9, 10, 11)

DEMONSTRATION_SEEDS = (0, 1, 3)  # at 2, an inbox has two emails that fit the task
UNSEEN_SEEDS = tuple(range(100, 120))

MINIWOB = "miniwob"
PARTS = (*RELEASES, MINIWOB)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The default is the whole benchmark."""

    agent: str = "local"
    parts: tuple[str, ...] = PARTS
    only: tuple[str, ...] = ()  # parts of template ids and of page names
    rounds: int = len(ROUND_SEEDS)
    finals: int = len(FINAL_SEEDS)
    unseen: int = len(UNSEEN_SEEDS)
    learning: Mapping[str, int] = field(
        default_factory=lambda: {"search_runs": 16, "gate_tasks": 2}
    )
    """Settings that only `learn` reads. Below their defaults, for the run to fit two cores."""

    def templates(self, application: str) -> list[Template]:
        family = RELEASES[application].family
        return [t for t in templates_for(family) if self._takes(application, t.id)]

    @property
    def applications(self) -> list[str]:
        return [name for name in RELEASES if self.templates(name)]

    @property
    def pages(self) -> list[str]:
        return [page for page in PAGES if self._takes(MINIWOB, f"{MINIWOB}.{page}")]

    def _takes(self, part: str, name: str) -> bool:
        return part in self.parts and (not self.only or any(text in name for text in self.only))


QUICK = Plan(
    only=(
        "oscar.add-partner", "oscar.change-price", "oscar.search-products", "oscar.open-partner",
        "miniwob.click-button", "miniwob.enter-text",
    ),
    rounds=2,
    finals=1,
    unseen=5,
    learning={"search_runs": 6, "gate_tasks": 2},
)  # fmt: skip
