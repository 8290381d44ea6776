"""The routes. Each checks the caller, parses, calls a flow or a part, and presents the result."""
