"""One run: the episode, the executor, targeting and guards. Private."""
