"""The three vector spaces, one for each recall path, and keeping them up to date."""

from collections.abc import Callable
from functools import cached_property
from typing import Literal

import numpy as np

from evoskill.errors import NotFoundError
from evoskill.model.screen import Screen
from evoskill.model.skill import Skill
from evoskill.model.target import Scene
from evoskill.model.task import Task
from evoskill.model.trajectory import Run, Step
from evoskill.providers.image_encoder import load_image_encoder
from evoskill.providers.text_encoder import TextEncoder, Vector, load_encoder
from evoskill.retrieval import screen_filter
from evoskill.retrieval.matching import values
from evoskill.retrieval.matching.paraphrase import wordings
from evoskill.retrieval.recall import embeddings
from evoskill.settings import Settings
from evoskill.store.search.keyword_index import IndexRevision
from evoskill.store.store import Store

RecallPath = Literal["meaning", "screen", "trajectories"]
PATHS: tuple[RecallPath, ...] = ("meaning", "screen", "trajectories")
_BATCH = 500


class VectorSpaces:
    """Encodes tasks, screens and skills for each recall path.

    A space is named after its encoder, so another encoder starts empty and indexes again.
    """

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self.image_encoder = load_image_encoder(settings.image_encoder)

    @cached_property
    def encoder(self) -> TextEncoder:
        return load_encoder(self._settings.encoder)

    def name(self, path: RecallPath) -> str:
        if path == "screen":
            return f"screen:{self.image_encoder.name if self.image_encoder else 'layout'}"
        return f"{path}:{self.encoder.name}"

    def wording(self, task: Task) -> Vector:
        masked = values.guess_values(values.mask_task(task), acronyms=False)
        return embeddings.of_wording(self.encoder, masked)

    def screen(self, screen: Screen, screenshot: Callable[[], bytes | None]) -> Vector:
        structure = embeddings.of_screen(screen)
        return self._with_image(structure, screenshot()) if self.image_encoder else structure

    def _with_image(self, structure: Vector, screenshot: bytes | None) -> Vector:
        if self.image_encoder is None:
            return structure
        if screenshot:
            image = self.image_encoder.encode(screenshot)
        else:
            image = np.zeros(self.image_encoder.size, np.float32)
        return embeddings.with_image(structure, image)

    def update(self, path: RecallPath, revision: IndexRevision) -> IndexRevision:
        """Encode the skills that are new or have changed, here or in another process."""
        space, index = self.name(path), self._store.skill_index
        if revision.is_current(space):
            return revision
        summaries = index.changed_composites(revision, space)
        for start in range(0, len(summaries), _BATCH):
            batch = summaries[start : start + _BATCH]
            vectors = [(s.id, v.tobytes()) for s in batch for v in self._of_skill(path, s.skill)]
            index.add_vectors(space, vectors)
        index.set_note(space, str(revision.last_event))
        return revision._replace(
            last_vector=index.revision().last_vector,
            notes=revision.notes | {space: str(revision.last_event)},
        )

    def _of_skill(self, path: RecallPath, skill: Skill) -> list[Vector]:
        if path == "meaning":
            masked = (values.MaskedText(values.mask_wording(w)[0], ()) for w in wordings(skill))
            return [embeddings.of_wording(self.encoder, text) for text in masked]
        run = self.find_run(skill.source_run)
        if run and (step := first_step(skill, run)):
            return [self.of_run(path, run, step)]
        if path == "trajectories":
            return []
        return [self._with_image(embeddings.of_scene(screen_filter.first_scene(skill)), None)]

    def of_run(self, path: RecallPath, run: Run, step: Step) -> Vector:
        """The run's vector on the path `screen` or `trajectories`, at the given step."""
        if path == "screen":
            return self.screen(step.screen, lambda: self._store.runs.screenshot(run.id, step.index))
        wording = self.wording(run.task.to_task())
        return embeddings.of_trajectory(wording, embeddings.of_screen(step.screen))

    def find_run(self, run_id: str) -> Run | None:
        try:
            return self._store.runs.get(run_id) if run_id else None
        except NotFoundError:  # it was deleted, or the skill came from another library
            return None


def first_step(skill: Skill, run: Run) -> Step | None:
    """The step of the run at which the skill's first screen was showing."""
    if screen_filter.first_scene(skill) == Scene():
        return None
    steps = (step for step in run.steps if step.screen.elements and not step.screen.is_login)
    return next(
        (step for step in steps if not screen_filter.wrong_start_screen(skill, step.screen)), None
    )
