"""Finding and merging near-copies of a skill."""
