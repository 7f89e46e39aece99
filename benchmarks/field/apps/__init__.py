"""The applications, each with its five jobs."""

from benchmarks.field.application import Application
from benchmarks.field.apps.airflow import Airflow
from benchmarks.field.apps.directus import Directus
from benchmarks.field.apps.mediawiki import MediaWiki
from benchmarks.field.apps.sqladmin import SQLAdmin
from benchmarks.field.apps.streamlit import Streamlit
from benchmarks.field.apps.wordpress import WordPress

APPLICATIONS: tuple[type[Application], ...] = (
    Directus, WordPress, Airflow, Streamlit, MediaWiki, SQLAdmin,
)  # fmt: skip
