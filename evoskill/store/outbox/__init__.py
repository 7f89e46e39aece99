"""Keeping a run's records on disk while the library is unavailable."""
