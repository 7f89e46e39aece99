"""Models behind small protocols. Private."""
