"""Wagtail as an office's approval system."""

from django_common import *  # noqa: F403

INSTALLED_APPS = [
    "office",
    "wagtail.contrib.redirects",
    "wagtail.sites",
    "wagtail.users",
    "wagtail.snippets",
    "wagtail.documents",
    "wagtail.images",
    "wagtail.search",
    "wagtail.admin",
    "wagtail",
    "modelcluster",
    "taggit",
    "django_filters",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]
SESSION_COOKIE_NAME = "wagtail_session"  # cookies are shared between ports

WAGTAIL_SITE_NAME = "Office"
WAGTAILADMIN_BASE_URL = "http://127.0.0.1"
# Autosave would make the outcome depend on how long an agent pauses.
WAGTAIL_AUTOSAVE_INTERVAL = 0
# These would reach other hosts.
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_ENABLE_WHATS_NEW_BANNER = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
WAGTAILEMBEDS_FINDERS = []
