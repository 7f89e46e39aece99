"""Starting, resetting and reading the demo's application."""

import json
import secrets
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from http.cookiejar import CookieJar
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from evoskill.errors import EvoskillError, MissingExtraError

Row = dict[str, Any]
Change = tuple[str, Row | None, Row | None]
"""A table, and one of its rows as it was seeded and as it is now. None where there is no row."""

_HOST = "127.0.0.1"
_TABLES = ("category", "supplier", "product", "customer", "order", "coupon")
_ACCOUNTS = ("auth_user", "auth_group")


class Shop:
    """A stock Django admin on loopback, with its own process, database and password.

    `with Shop() as shop:` starts it, and removes it afterwards. After `stop` its data can still be
    read and reset, and `start` brings it back at the same address with its log-ins intact.
    """

    username = "manager"

    def __init__(self, language: str = "en-us") -> None:
        if find_spec("django") is None:
            raise MissingExtraError("The demo", "demo")
        self.password, self._key = secrets.token_urlsafe(12), secrets.token_urlsafe(40)
        self._folder = TemporaryDirectory(prefix="evoskill-shop-")
        self._database, self._seeded, self._log = (
            Path(self._folder.name, name) for name in ("shop.db", "seeded.db", "server.log")
        )
        self._process: subprocess.Popen[str] | None = None
        self._port, self._themed, self._language = 0, False, language

    @property
    def origin(self) -> str:
        return f"http://{_HOST}:{self._port}"

    @property
    def url(self) -> str:
        """The admin's front page. Lists are at `shop/product/` and so on below it."""
        return f"{self.origin}/admin/"

    def start(self) -> None:
        if self._process:
            return
        with self._log.open("w") as log:
            # -P keeps modules in the working directory from shadowing Django's.
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-m", "evoskill.demo.site.server"],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True,
            )  # fmt: skip
        assert process.stdin and process.stdout
        options = {
            "database": str(self._database), "port": self._port, "key": self._key,
            "username": self.username, "password": self.password, "themed": self._themed,
            "language": self._language,
        }  # fmt: skip
        print(json.dumps(options), file=process.stdin, flush=True)
        port = process.stdout.readline().strip()
        if not port.isdigit():
            self.stop()
            cause = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise EvoskillError(f"the demo's shop did not start: {cause}")
        self._port = int(port)
        if not self._seeded.exists():
            shutil.copy(self._database, self._seeded)

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.communicate()

    def retheme(self) -> None:
        """Serve the same records at the same address, with other wording, menus and colours."""
        self.stop()
        self._themed = True
        self.start()

    def close(self) -> None:
        self.stop()
        self._folder.cleanup()

    def reset(self) -> None:
        """Put the seeded records back. Whoever is logged in stays so."""
        with closing(sqlite3.connect(self._database)) as db:
            db.execute("PRAGMA synchronous=OFF")
            db.execute("ATTACH ? AS seeded", [str(self._seeded)])
            names = db.execute("SELECT name FROM seeded.sqlite_master WHERE type = 'table'")
            tables = {name for (name,) in names} - {"django_session", "sqlite_sequence"}
            with db:
                for table in (*tables, "sqlite_sequence"):
                    db.execute(f'DELETE FROM main."{table}"')
                    db.execute(f'INSERT INTO main."{table}" SELECT * FROM seeded."{table}"')

    def storage_state(self) -> dict[str, Any]:
        """Log in through the form, and give the result as Playwright's `storage_state`."""
        jar = CookieJar()
        client = build_opener(ProxyHandler({}), HTTPCookieProcessor(jar))
        client.open(f"{self.url}login/").close()
        form = {
            "csrfmiddlewaretoken": next(c.value for c in jar if c.name == "csrftoken"),
            "username": self.username, "password": self.password, "next": "/admin/",
        }  # fmt: skip
        client.open(f"{self.url}login/", urlencode(form).encode()).close()
        cookies = [
            {
                "name": cookie.name, "value": cookie.value, "domain": _HOST, "path": "/",
                "expires": -1, "httpOnly": cookie.name == "sessionid", "secure": False,
                "sameSite": "Lax",
            }
            for cookie in jar
        ]  # fmt: skip
        return {"cookies": cookies, "origins": []}

    def query(self, sql: str, *values: object) -> list[Row]:
        """Rows of the database as it is now. The shop's tables are `shop_product` and so on."""
        return _select(self._database, sql, *values)

    def changes(self) -> list[Change]:
        """Every record and account that was added, changed or deleted since the last reset."""
        found: list[Change] = []
        for table in (*(f"shop_{name}" for name in _TABLES), *_ACCOUNTS):
            then, now = _records(self._seeded, table), _records(self._database, table)
            found += [
                (table.removeprefix("shop_"), then.get(key), now.get(key))
                for key in sorted(then | now)
                if then.get(key) != now.get(key)
            ]
        return found

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _select(database: Path, sql: str, *values: object) -> list[Row]:
    with closing(sqlite3.connect(database)) as db, db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(sql, values)]


def _records(database: Path, table: str) -> dict[int, Row]:
    rows = _select(database, f'SELECT * FROM "{table}"')
    return {row["id"]: {k: v for k, v in row.items() if k != "last_login"} for row in rows}
