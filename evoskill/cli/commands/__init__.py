"""One module or package for each group of commands."""
