"""The tables that say how a conversation was shown, and what of it stays home."""
