"""`evoskill replay` and `evoskill init`."""
