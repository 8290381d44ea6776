"""Exporting all that is stored, and importing it again."""
