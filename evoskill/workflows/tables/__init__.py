"""Rows from a CSV or xlsx file, as people save them. Start at `table.py`."""
