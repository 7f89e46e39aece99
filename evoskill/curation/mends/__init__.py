"""The usual corrections of a skill. Each takes a skill and gives another, and stores nothing."""
