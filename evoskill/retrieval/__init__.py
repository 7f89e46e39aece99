"""Which skills a task calls for. Private."""
