"""From an app's spans to a session's log. Nothing here imports OpenTelemetry.

The messages are read out of the spans and stored once. What is stored of a span itself holds none
of the conversation's words, so consent has only to decide which messages go.

These are pure:

    steps        a span as it arrives, and what the two conventions say that it is
    calls        the messages of a model call. `events` finds those that are in events
    turns        which calls are turns of the conversation, and how each changes it
    quoting      whether a text repeats the conversation
    labels       the allow-list: what of a span is stored. `vocabulary` serves it
    sources      a retriever's documents

These hold spans and write them:

    waiting      spans by trace, until their session is known
    writing      one trace's spans, in one transaction
    intake       the thread, and catching up before Sayso's own calls
"""
