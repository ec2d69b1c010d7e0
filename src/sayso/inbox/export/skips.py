"""Why a rating makes no row, and how to get it."""

from typing import Literal

Skip = Literal["turn", "rating-only", "not-arrived", "incomplete", "empty", "ignored", "replaced"]

# Each follows a number of ratings.
REASONS: dict[Skip, str] = {
    "turn": "shared with one turn, and no earlier context",
    "rating-only": "shared without any conversation",
    "not-arrived": "whose conversation has not all arrived",
    "incomplete": "whose prompt was partly kept home, withheld or erased",
    "empty": "with no prompt, or with an answer that is only reasoning",
    "ignored": "that the team ignored",
    "replaced": "that a withheld edit may have replaced",
}
REMEDIES: dict[Skip, str] = {
    "turn": "Include single turns to get them, marked with lacksContext.",
    "ignored": "Filter by the state ignored to get them.",
    "rating-only": "The jsonl and csv formats have them.",
    "not-arrived": "Export again once the app has sent the rest.",
    "incomplete": "The jsonl format has what is here of them.",
    "empty": "The jsonl and csv formats have them.",
    "replaced": "They are only in the queue.",
}
