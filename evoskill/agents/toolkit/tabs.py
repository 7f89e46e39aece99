"""Tab ids that stay the same when another tab closes; an episode only has positions."""

from dataclasses import dataclass
from itertools import count

from evoskill.agents.toolkit.arguments import ToolFailure
from evoskill.model.text import quote, shorten
from evoskill.runtime.driver import DriverAccess
from evoskill.runtime.episode import Episode


@dataclass
class Tab:
    id: str
    url: str = ""
    title: str = ""


class Tabs:
    def __init__(self, episode: Episode) -> None:
        self._driver, self._numbers = DriverAccess(episode), count(1)
        self.open: list[Tab] = []
        self.active = 0
        self.closing: int | None = None
        self.refresh()

    def refresh(self) -> None:
        urls, active, title = self._driver.tabs()
        gone, self.closing = self.active if self.closing is None else self.closing, None
        while len(self.open) > len(urls):
            del self.open[min(gone, len(self.open) - 1)]
        self.open += [Tab(f"tab-{next(self._numbers)}") for _ in urls[len(self.open) :]]
        self.active = min(active, len(urls) - 1)
        for index, (tab, url) in enumerate(zip(self.open, urls, strict=True)):
            tab.url = url[:2000]
            if index == self.active:
                tab.title = "".join(filter(str.isprintable, shorten(title, 200)))

    def index(self, tab_id: str) -> int:
        ids = [tab.id for tab in self.open]
        if tab_id not in ids:
            raise ToolFailure(f"There is no tab {quote(tab_id)}. Open are: {', '.join(ids)}.")
        return ids.index(tab_id)

    def inventory(self, id_field: str) -> list[dict[str, object]]:
        return [
            {id_field: tab.id, "title": tab.title, "url": tab.url, "active": index == self.active}
            for index, tab in enumerate(self.open)
        ]
