"""Skills straight from one run, for tests of what happens after the gate."""

import gzip
import sqlite3
import zipfile
from contextlib import closing

from evoskill import Task
from evoskill.learning.compiler.composite import compile_run
from evoskill.learning.tasks.template import TaskTemplate, values_of
from evoskill.model.evidence import Evidence


def yes(request):
    return True


def idle(episode):
    """An agent that does nothing, so that only a skill can have done the task."""


def scripted(script):
    """An agent that drives the page itself, with `script(page, **values)`."""

    def agent(episode):
        script(episode.page, **episode.task.params, **episode.task.secrets)
        episode.page.wait_for_timeout(150)

    return agent


def centre(episode, selector):
    box = episode.page.locator(selector).bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def click(episode, selector, **more):
    return episode.act({"kind": "click", **centre(episode, selector), **more})


def stored_run(library, result):
    return library._store.runs.get(result.run_id)


def library_bytes(folder):
    """All that a library holds, unpacked."""

    parts = []
    for path in folder.rglob("*"):
        if path.is_file() and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                parts += [archive.read(name) for name in archive.namelist()]
        elif path.is_file() and path.suffix not in (".db", ".db-shm"):
            data = path.read_bytes()
            parts.append(gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data)
    with closing(sqlite3.connect(folder / "library.db")) as database:
        blobs = database.execute("SELECT body FROM steps UNION ALL SELECT final FROM runs")
        parts += [gzip.decompress(blob) for (blob,) in blobs]
        parts.append(database.serialize())
    return b"".join(parts)


class Lesson:
    """One kind of task on one site: `teach` it once, then `replay` it with other values."""

    def __init__(self, library, page, site, text, **task_options):
        self.library, self.page, self.site = library, page, site
        self.text, self.task_options = text, task_options

    def task(self, **params):
        return Task(self.text.format(**params), self.site.url, params, **self.task_options)

    def draft(self, agent, **params):
        result = self.library.wrap(agent, approve=yes).run(self.task(**params), page=self.page)
        assert result.status == "unverified", result.reason
        run = stored_run(self.library, result)
        self.taught_writes = self.site.writes
        self.site.reset()
        return compile_run(run, TaskTemplate.of_run(run), values_of(run), run.origin)

    def teach(self, script, **params):
        return self.teach_by(scripted(script), **params)

    def teach_by(self, agent, **params):
        skill = self.draft(agent, **params).skill
        self.stored = self.library._store.skills.add(skill, Evidence(basis="sandbox"), "active")
        return self

    def replay(self, agent=idle, hooks=None, **params):
        self.site.reset()
        wrapped = self.library.wrap(agent, **{"approve": yes} if hooks is None else hooks)
        return wrapped.run(self.task(**params), page=self.page)
