"""`evoskill runs`."""
