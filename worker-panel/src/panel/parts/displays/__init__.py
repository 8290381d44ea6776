"""The displays: their settings and their fetches."""
