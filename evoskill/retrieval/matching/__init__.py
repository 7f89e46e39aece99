"""Whether a task's wording asks for what a skill does, and with which values."""
