"""From judged runs to validated skills. Private."""
