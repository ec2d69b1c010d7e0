"""What may leave. This room alone makes grants and decides what stays home.

The rule is in the pure modules, which read no database. Read these first, in this order:

    levels, policy    the four levels, and what the process and the session allow
    scope             a conversation and what is kept home, to the seqs of a share
    home              the reasons for which an event stays home
    entries, changes  a message as consent sees it, with no text, and the shape of a change
    summaries, fates  which new messages are summaries, and why each old one went

These apply it as a conversation is logged:

    recorder          takes every append, and calls the rest
    turns             which question each event belongs to
    keeper            the only writer of what stays home
    retellings        keeps home the summaries of that
    digests, revoked  knowing such text again when it returns
    span_ties         which messages an app's spans are about

These apply it when feedback is given:

    taking_out        the messages that a person leaves out, and the phrases that they mask
    terms, sentences  one share, worked out for a session, and the words for it
    acts, resending   feedback events, each with its grant and its receipt
    holding           with `history`, keeps the app's text just while a grant needs it

These find one person's data, and take it back:

    ownership, traces whose a session is, and whose it was once it no longer says
    erasing           one rater's feedback in a session that is not theirs

The rest is storage (outline, state, marks, grants, receipts), sessions with a past (inheritance,
upgrade, deleted, deletions, revocability), and the name of a recipient (destination).
"""
