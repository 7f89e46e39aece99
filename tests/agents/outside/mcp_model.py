"""The official MCP client, in a model's place."""

import re
from contextlib import closing, contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client

from evoskill.agents.mcp.server import build_server
from evoskill.agents.mcp.service import Service


class Model:
    """The official client, called as a model would: it knows only the replies' text."""

    def __init__(self, portal, client):
        self.portal, self.client, self.heard = portal, client, ""

    def reply(self, tool, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def __call__(self, tool, *, fails=False, **arguments):
        reply = self.reply(tool, **arguments)
        text = reply.content[0].text
        assert reply.is_error == fails, text
        self.heard += text
        return text

    def data(self, tool, **arguments):
        reply = self.reply(tool, **arguments)
        assert not reply.is_error, reply.content[0].text
        self.heard += reply.content[0].text
        return reply.structured_content

    def begin(self, tool, **arguments):
        """A call that is under way. Cancelling its future is what a time-out does."""
        return self.portal.start_task_soon(self.client.call_tool, tool, arguments)

    def give_up(self, call):
        """Cancel a call, and return once the server has had the notification."""
        call.cancel()
        for _ in range(2):
            self("find_skills")

    def number(self, name):
        return int(re.findall(rf'\[(\d+)\] (?!heading)\w+ "{name}"', self.heard)[-1])

    def act(self, kind, label, **more):
        return self("act", kind=kind, element=self.number(label), **more)

    def start(self, site, name):
        return self(
            "start_task", text=f"Add the supplier {name}", url=site.url, params={"name": name}
        )

    def learn(self):
        while "Still learning" in (said := self("propose_skill")):
            pass
        return said


@contextmanager
def connected(server, **options):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as c,
    ):
        yield Model(portal, c)


@contextmanager
def served(library, **options):
    """In this process, but by JSON-RPC messages as over stdio."""
    with (
        closing(Service(library, **options)) as service,
        connected(build_server(service), mode="legacy") as model,
    ):
        yield model
