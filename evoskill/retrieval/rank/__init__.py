"""Ordering the recalled skills."""
