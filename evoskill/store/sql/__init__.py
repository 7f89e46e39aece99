"""The database: its schema, engines and shared queries."""
