"""The throughput of replay jobs."""
