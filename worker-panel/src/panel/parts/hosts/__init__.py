"""The fleet's hosts. Nothing here compares one host with another."""
