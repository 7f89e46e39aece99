"""The gate: static rules, trials, the decision, and its admission to the library."""
