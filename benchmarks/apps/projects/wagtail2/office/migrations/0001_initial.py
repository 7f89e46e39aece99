"""The later release's migration, after the last of Wagtail 2's own."""

import runpy
from pathlib import Path

_LATER = Path(__file__).parents[3] / "wagtail" / "office" / "migrations" / Path(__file__).name

Migration = runpy.run_path(str(_LATER))["Migration"]
Migration.dependencies = [("wagtailcore", "0066_collection_management_permissions")]
