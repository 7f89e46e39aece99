"""Migrating a skill to a redesigned application."""
