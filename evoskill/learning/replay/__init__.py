"""Replaying a task in a sandbox or against a recording."""
