"""The pinned releases. To add one, give it an entry here and a file in pins/."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmarks.apps import schemas
from benchmarks.apps.database import Schema
from benchmarks.apps.records import ADMIN

HERE = Path(__file__).parent
Command = tuple[str, ...]  # arguments to the release's Python


@dataclass(frozen=True)
class Release:
    name: str
    family: str  # releases of a family share its tasks and its folder in projects/
    schema: Schema
    migrate: tuple[Command, ...]
    serve: Command  # with a {port} to fill in
    variables: Mapping[str, str]
    login_path: str
    login_form: Mapping[str, str]

    @property
    def pins(self) -> Path:
        return HERE / "pins" / f"{self.name}.txt"

    @property
    def sources(self) -> list[Path]:
        """The folders that the release imports its settings and seed script from."""
        return [HERE / "projects" / self.family, HERE / "projects" / "common"]


def _django(name: str, family: str, schema: Schema, login_path: str, user: str) -> Release:
    return Release(
        name=name,
        family=family,
        schema=schema,
        migrate=(("-m", "django", "migrate", "--no-input"),),
        # --insecure serves static files with DEBUG off, which saves collecting them.
        serve=("-m", "django", "runserver", "127.0.0.1:{port}", "--noreload", "--insecure"),
        variables={"DJANGO_SETTINGS_MODULE": "settings"},
        login_path=login_path,
        login_form={"username": user, "password": ADMIN["password"]},
    )


def _superset(name: str, schema: Schema) -> Release:
    cli = ("-c", "from superset.cli.main import superset; superset()")
    return Release(
        name=name,
        family="superset",
        schema=schema,
        migrate=((*cli, "db", "upgrade"), (*cli, "init")),
        serve=(
            *("-m", "gunicorn", "--bind=127.0.0.1:{port}", "--threads=4", "--timeout=180"),
            "--no-control-socket",  # it would be made in the home folder
            "superset.app:create_app()",
        ),
        variables={"FLASK_APP": "superset"},
        login_path="/login/",
        login_form={"username": ADMIN["username"], "password": ADMIN["password"]},
    )


RELEASES = {
    release.name: release
    for release in (
        _django("wagtail7", "wagtail", schemas.WAGTAIL, "/admin/login/", ADMIN["username"]),
        _django("oscar4", "oscar", schemas.OSCAR, "/dashboard/login/", ADMIN["email"]),
        _superset("superset6", schemas.SUPERSET),
    )
}
