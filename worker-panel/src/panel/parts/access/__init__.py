"""Who is calling: tokens, invitations and sessions."""
