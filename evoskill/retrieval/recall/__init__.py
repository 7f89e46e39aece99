"""Finding the skills that may fit a task, by key or by vector."""
