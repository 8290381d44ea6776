"""Fullness, connects and latency over time."""
