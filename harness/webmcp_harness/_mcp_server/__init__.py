"""Exposes a page's tools as an MCP server. Requires the `mcp` extra."""
