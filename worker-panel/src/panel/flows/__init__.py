"""The only code that joins parts."""
