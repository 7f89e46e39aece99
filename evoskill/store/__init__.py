"""Where runs, skills and approvals are kept. Private."""
