"""The MCP server: a guarded browser and the library, for a model in another process."""
