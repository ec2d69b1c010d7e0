"""What may leave. This room alone makes grants and decides what stays home.

Read it in this order.

What a share holds:
    levels, policy    the four levels, and what the process and the session allow
    scope             the pure function from a conversation and what is kept home to seqs
    home              the reasons for which an event stays home
    terms, sentences  one share, worked out for a session, and the words for it
    acts, grants      feedback events, and the grants that they make and cancel

How a conversation is followed:
    entries           a message as consent sees it: no text, only its part in the conversation
    changes           the pure reading of one change: who hid what, and what may retell it
    turns             which question each event belongs to
    keeper            the only writer of what stays home
    recorder          takes every append, and calls those three
    digests, revoked  knowing revoked text again

The rest is storage (outline, state), sessions that begin with a past (inheritance, upgrade),
the name of a recipient (destination), and what there is left to revoke (revocability).
"""
