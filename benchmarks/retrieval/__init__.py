"""How well retrieval finds the benchmark's skills, and how fast: `make bench-retrieval`."""
