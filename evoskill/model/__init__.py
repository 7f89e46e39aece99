"""Pure data, with no I/O. Private: the public names are those that `evoskill` exports."""
