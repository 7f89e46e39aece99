"""Task templates: which part of a task's text is a value, and which runs share a template."""
