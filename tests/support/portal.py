"""An application behind a password and a one-time code in six boxes, with sessions that end."""

import threading
from http.cookies import SimpleCookie
from secrets import token_hex

import pyotp

from tests.support.site import Handler, Site

SEED, PASSWORD = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP", "correct-horse-7"
LOG_IN = """<h1>Sign in</h1><form method=post action=/login><label>User <input name=user></label>
<label>Password <input name=password type=password></label><button>Sign in</button></form>"""
BOXES = "".join(f"<input name=d{n} aria-label='Digit {n}' maxlength=1 size=1>" for n in range(1, 7))
CODE = f"<h1>Your code</h1><form method=post action=/code>{BOXES}<button>Verify</button></form>"
FORM = """<h1>New supplier</h1><form method=post action=/suppliers><label>Name <input name=name></label>
<button>Save</button></form>"""
_request = threading.local()


class _WithSession(Handler):
    def parse_request(self):
        parsed = super().parse_request()
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get("session") if parsed else None
        _request.session = cookie and cookie.value
        return parsed


def _go(path, **headers):
    return 303, {"Location": path} | headers, ""


class Portal(Site):
    """`rows` holds (user, name). A session ends after `lasts` rows. Each code works once."""

    def __init__(self, lasts=10**6, period=30):
        self.totp = pyotp.TOTP(SEED, interval=period)
        self.rows, self.logins, self.spent, self.issued = [], [], set(), set()
        self.sessions, self.lasts, self.asks_code = {}, lasts, True
        self.on_row = lambda name: None
        super().__init__({"/": self._form, "/login": LOG_IN, "/code": CODE, "/saved": self._saved})
        self.RequestHandlerClass, self.on_post = _WithSession, self._post

    @property
    def _session(self):
        session = self.sessions.get(_request.session)
        return session if session and session["verified"] and session["left"] else None

    def issue(self):
        """A code that arrives by another way, such as mail."""
        code = str(738155 + 104729 * len(self.issued))[-6:]
        self.issued.add(code)
        return code

    def _form(self, query):
        return FORM if self._session else _go("/login")

    def _saved(self, query):
        name = self.rows[int(query["id"]) - 1][1]
        return f"<h1>Suppliers</h1><p role=status>The supplier {name} was added.</p>"

    def _post(self, path, data):
        if path == "/login":
            if data["password"] != PASSWORD:
                return 401, {}, LOG_IN
            key, session = token_hex(16), {"user": data["user"], "left": self.lasts}
            self.sessions[key] = session | {"verified": False}
            onward = "/code" if self.asks_code else self._verify(self.sessions[key])
            return _go(onward, **{"Set-Cookie": f"session={key}; HttpOnly"})
        if path == "/code":
            code = "".join(data[f"d{n}"] for n in range(1, 7))
            is_right = code in self.issued or self.totp.verify(code, valid_window=1)
            if code in self.spent or not is_right:
                return 401, {}, CODE
            self.spent.add(code)
            return _go(self._verify(self.sessions[_request.session]))
        if (session := self._session) is None:
            return _go("/login")
        session["left"] -= 1
        self.rows.append((session["user"], data["name"]))
        number = len(self.rows)
        self.on_row(data["name"])
        return _go(f"/saved?id={number}")

    def _verify(self, session):
        session["verified"] = True
        self.logins.append(session["user"])
        return "/"


def log_in(page, user, password, code):
    page.get_by_label("User").fill(user)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button").click()
    page.get_by_label("Digit 1").wait_for()
    for number, digit in enumerate(code(), 1):
        page.get_by_label(f"Digit {number}").fill(digit)
    page.get_by_role("button").click()
    page.get_by_label("Name").wait_for()


def clerk(episode):
    """An agent that always starts by logging in."""
    page, task = episode.page, episode.task
    log_in(page, task.secrets["user"], task.secrets["password"], lambda: task.secrets["code"])
    page.get_by_label("Name").fill(task.params["name"])
    page.get_by_role("button").click()
    page.get_by_text("was added").wait_for()
