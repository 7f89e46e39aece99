"""Whether a write may leave the browser."""
