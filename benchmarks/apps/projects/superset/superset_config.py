"""Superset as a reporting system. These settings suit a throwaway copy on loopback only."""

from harness import CONTENT_SOURCES, DATA

SECRET_KEY = "benchmark-fixture-not-a-secret-but-long-enough-for-superset"
SQLALCHEMY_DATABASE_URI = f"sqlite:///{DATA / 'db.sqlite3'}?check_same_thread=false&timeout=30"
PREVENT_UNSAFE_DB_CONNECTIONS = False  # the charts read a SQLite file
CELERY_CONFIG = None
ENABLE_CORS = False
RATELIMIT_ENABLED = False

# The prebuilt pages carry a tracking pixel that no setting removes; this policy blocks it.
TALISMAN_CONFIG = {
    "content_security_policy": {"default-src": CONTENT_SOURCES},
    "force_https": False,
    "session_cookie_secure": False,
}
