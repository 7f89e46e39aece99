"""Backing up, moving and repairing a library."""
