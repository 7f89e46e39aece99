"""Calls of skills: by name, at most once for a request id, and as tools."""
