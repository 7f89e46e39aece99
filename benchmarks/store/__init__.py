"""Measurements of the store. Each rewrites its table in docs/team.md."""
