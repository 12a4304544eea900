"""Outside MCP servers. The `mcp` library is an extra, and is imported only on use."""
