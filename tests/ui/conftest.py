import re
from contextlib import ExitStack, closing

import httpx2
import pytest

from evoskill.settings import Settings
from evoskill.store.store import Store
from evoskill.ui.server import Server


class Client:
    """Speaks to a real server, as its own page would."""

    def __init__(self, server, http):
        self.server, self.url, self.http = server, server.url, http
        self.origin = server.url.rsplit("/", 2)[0]

    def get(self, path="", **headers):
        return self.http.get(self.url + path, headers=headers)

    def text(self, path=""):
        reply = self.get(path)
        assert reply.status_code == 200, reply.text
        return " ".join(re.sub(r"<[^>]*>", " ", reply.text).split())

    def form(self, path):
        """The hidden fields of that page's forms."""
        return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.get(path).text))

    def post(self, path, form, headers=None):
        headers = {"Origin": self.origin} if headers is None else headers
        return self.http.post(self.url + path, data=form, headers=headers)


@pytest.fixture
def store():
    with closing(Store(Settings())) as opened:
        yield opened


@pytest.fixture(scope="session")
def http():
    with httpx2.Client(trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def start(http):
    """Serves the default library, or the one that the settings name."""
    with ExitStack() as stack:
        yield lambda **given: Client(stack.enter_context(Server(Settings(**given))), http)


@pytest.fixture
def ui(store, start):
    return start()
