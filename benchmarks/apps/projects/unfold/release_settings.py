"""The same admin in the Unfold theme."""

import settings
from settings import *  # noqa: F403

INSTALLED_APPS = ["unfold", *settings.INSTALLED_APPS]
