"""What a request does and what its reply says. Start at `decode.py`."""
