"""What every layer may use: the typed report, severity, time, SQL and HTTP."""
