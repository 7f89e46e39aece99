"""The review page: a library in a browser, served on loopback."""
