"""Screens made from screenshots, for any surface that has no DOM to read."""
