"""The board: the one page that displays show."""
