"""From attempts to the results file, and from that to the page and its plot."""
