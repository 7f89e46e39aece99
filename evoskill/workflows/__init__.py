"""Workflows: composite skills and functions in order, with values, loops and branches."""
