"""From a conversation to its session, which may hold an earlier copy of it already."""
