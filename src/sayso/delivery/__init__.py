"""Getting what was granted to its destination, and saying truthfully how that went."""
