"""Finding the step at which a failed run went wrong, and why."""
