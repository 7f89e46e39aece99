"""Repairing a failed run by trying small edits in the sandbox."""
