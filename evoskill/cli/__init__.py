"""The `evoskill` command. Private: its options, exit statuses and JSON are the contract."""
