"""`evoskill doctor`."""
