"""The office on Wagtail 2."""

import settings
from settings import *  # noqa: F403

INSTALLED_APPS = ["wagtail.core" if app == "wagtail" else app for app in settings.INSTALLED_APPS]
BASE_URL = settings.WAGTAILADMIN_BASE_URL
