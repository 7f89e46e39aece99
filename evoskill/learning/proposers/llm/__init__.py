"""Repairs that a language model drafts."""
