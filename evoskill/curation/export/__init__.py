"""Skills for use elsewhere: as YAML, as Agent Skills, and as Playwright scripts."""
