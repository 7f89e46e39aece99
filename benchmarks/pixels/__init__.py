"""Skills from pixels alone: learned once, and replayed where things look different."""
