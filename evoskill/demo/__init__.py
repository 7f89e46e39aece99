"""The demo: the whole loop on a real Django admin."""
