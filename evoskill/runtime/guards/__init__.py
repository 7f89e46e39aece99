"""Checks that stand between a decision and the input that carries it out."""
