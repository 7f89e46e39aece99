"""What evoskill's own agents know of a run, beyond what `Episode` promises to everyone."""

from evoskill.runtime.episode import Episode
from evoskill.settings import Settings


def settings_of(episode: Episode) -> Settings:
    return episode._session.settings


def tabs_of(episode: Episode) -> tuple[list[str], int, str]:
    """Addresses, the active tab and its title. `observe` would count as the model having looked."""
    session, screen = episode._session, episode._actor.screen
    return session.redactor(session.surface.tabs), screen.tab, session.redactor.text(screen.title)


def give_up(episode: Episode, error: Exception) -> None:
    """End a run that its provider let down. It teaches nothing, but its check still judges it."""
    episode._session.trail.note(outage=str(error))
    episode.finish(False, reason=str(error))
