"""Finding a skill's screens and targets on the page."""
