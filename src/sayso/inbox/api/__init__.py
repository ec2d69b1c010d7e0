"""The JSON API under `/api`: the queue, the team's work and the feed of changes."""

from sayso.inbox.api.wiring import add_api

__all__ = ["add_api"]
