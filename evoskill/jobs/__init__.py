"""Replay jobs: their files, their workers and their reports. Start at `running.py`."""
