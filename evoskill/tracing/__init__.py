"""OpenTelemetry spans, by the GenAI semantic conventions."""
