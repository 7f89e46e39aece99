"""Running a skill, and judging what it did."""
