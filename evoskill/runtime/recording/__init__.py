"""Recording a run, without its secrets."""
