"""The quick start, on applications that evoskill was not developed on.

Only `protocol.py` imports evoskill, and only its public names.
"""
