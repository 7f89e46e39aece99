"""The server's process. It reads its options from standard input, and lives until that closes."""

# mypy: allow-subclassing-any

import json
import sys
import threading
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command

_APPS = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
_MIDDLEWARE = (
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
)
_PROCESSORS = (
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
)


def _configure(database: Path, key: str, themed: bool, language: str) -> None:
    settings.configure(
        SECRET_KEY=key,
        ALLOWED_HOSTS=["127.0.0.1", "localhost"],
        ROOT_URLCONF="evoskill.demo.site.urls",
        INSTALLED_APPS=[*(f"django.contrib.{app}" for app in _APPS), "evoskill.demo.site"],
        MIDDLEWARE=_MIDDLEWARE,
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "DIRS": [Path(__file__).with_name("theme")] if themed else [],
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": _PROCESSORS},
            }
        ],
        DATABASES={
            "default": {
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": database,
                "OPTIONS": {
                    "init_command": "PRAGMA synchronous=OFF",
                    "transaction_mode": "IMMEDIATE",
                },
            }
        },
        # Tables come straight from the models, and the one password is random and short-lived:
        # migrations and a slow hash would each add a second to every start.
        MIGRATION_MODULES=dict.fromkeys(_APPS),
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        DEFAULT_AUTO_FIELD="django.db.models.AutoField",
        STATIC_URL="/static/",
        TIME_ZONE="UTC",
        LANGUAGE_CODE=language,
    )
    django.setup()


def _install(username: str, password: str) -> None:
    from django.contrib.auth.models import User

    from evoskill.demo.site.seed import seed

    call_command("migrate", run_syncdb=True, verbosity=0)
    User.objects.create_superuser(username, password=password)
    seed()


def main() -> None:
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
    from django.core.wsgi import get_wsgi_application

    class Handler(WSGIRequestHandler):
        disable_nagle_algorithm = True  # or each reply on a kept connection waits 40 ms

    options = json.loads(sys.stdin.readline())
    database = Path(options["database"])
    _configure(database, options["key"], options["themed"], options["language"])
    if not database.exists():
        _install(options["username"], options["password"])
    server = ThreadedWSGIServer(("127.0.0.1", options["port"]), Handler)
    server.set_app(StaticFilesHandler(get_wsgi_application()))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
