"""One module for each request format. `decode.py` finds every `Format` that is defined here."""
