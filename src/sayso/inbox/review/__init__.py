"""The team's work on feedback: state, assignee, labels, comments and a better answer.

`work` is what a change does, as a pure function. `request` checks a change, `saving` stores it,
and `threads` reads the comments and earlier answers. `upkeep` is all that ingest and erasure call.
"""
