"""Skills as YAML files."""
