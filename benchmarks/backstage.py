"""All that the benchmark needs from evoskill beyond its public API. It only ever reads."""

from collections import Counter
from typing import Any

from evoskill import Library, RunResult
from evoskill.learning.blame.diagnose import diagnose
from evoskill.model.redaction import marker
from evoskill.model.trajectory import Run, Step
from evoskill.providers.claude import Claude
from evoskill.providers.text_encoder import load_encoder
from evoskill.settings import load_settings
from evoskill.surfaces.browser.launch import installed_browser

__all__ = ["Run", "Step", "diagnose", "marker"]


def run_of(library: Library, result: RunResult) -> Run:
    return library._store.runs.get(result.run_id)


def unstudied_runs(library: Library) -> set[str]:
    return {run.id for run in library._store.runs.summaries(studied=False)}


def inventory(library: Library) -> dict[str, Any]:
    """The ids of the active skills, and how many there are of each kind and state."""
    skills = library._store.skills.select()
    active = [stored for stored in skills if stored.state == "active"]
    return {
        "active": sorted(stored.id for stored in active),
        "kinds": dict(Counter(stored.skill.kind for stored in active)),
        "states": dict(Counter(stored.state for stored in skills)),
    }


def settings() -> dict[str, Any]:
    """The settings in force, as JSON data, without those that only say where a library is."""
    return load_settings().model_dump(mode="json", exclude={"library", "files"})


def browser_path() -> str | None:
    return installed_browser(load_settings())


def text_model() -> str:
    """Load the text model, so that no attempt pays for that. Returns the one that is in use."""
    return load_encoder(load_settings().encoder).name


def claude_model() -> str:
    """Raises if Claude has no key."""
    return Claude(load_settings()).model
