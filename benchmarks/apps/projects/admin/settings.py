"""Django's own admin, with its users and groups."""

from django_common import *  # noqa: F403

INSTALLED_APPS = [
    f"django.contrib.{app}" for app in ("admin", "auth", "contenttypes", "messages", "staticfiles")
]
SESSION_COOKIE_NAME = "admin_session"  # cookies are shared between ports
LOGIN_REDIRECT_URL = "/admin/"
