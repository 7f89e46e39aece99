"""The sources of candidate skills."""
