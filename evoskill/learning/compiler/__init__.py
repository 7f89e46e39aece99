"""Turning recorded runs into draft skills."""
