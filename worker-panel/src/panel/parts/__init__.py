"""Each part owns its tables and its memory, and imports no other part."""
