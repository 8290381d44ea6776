"""Trouble over time."""
