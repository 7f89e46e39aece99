"""`evoskill skills`."""
