"""Thumbs for a Streamlit chat."""

import json
from collections.abc import Callable
from itertools import count

import streamlit as st

from sayso.errors import SaysoError
from sayso.feedback.items import FeedbackItem, Rating
from sayso.integrations._thumbs import Outcome, Thumb, outcome, refusal, told
from sayso.log.model import Message
from sayso.session import offers
from sayso.session.handle import Session
from sayso.settings import Share

__all__ = ["thumbs"]

_RATINGS: tuple[Rating, ...] = ("negative", "positive")  # as `st.feedback` numbers them
_POLL_SECONDS = 1


def thumbs(
    session: Session, message: Message, *, rater: str | None = None, share: Share | None = None
) -> FeedbackItem | None:
    """Show thumbs for an answer, with the sentence that says what a click sends.

    A rated answer also gets a note, and the state of its receipt. Only a click writes, never a
    rerun. A second click withdraws the rating. Shows nothing for a message that cannot be rated.
    Returns the current rating.
    """
    is_placed = message.replaces is not None or message.before is not None
    if message.role != "assistant" or not message.parts or is_placed:
        return None
    state = st.session_state
    key = "sayso-" + json.dumps([session.lifecycle_id, message.id, rater])
    seen_key, refusal_key = f"sayso-seen-{session.lifecycle_id}", f"{key}-refusal"

    item = session.feedback.get(message.id, rater=rater)
    offer = offers.for_answer(session, message.id, rater=rater, share=share)
    # One value for the page, since a run can add a turn after it drew the earlier thumbs.
    state[seen_key] = offer.through_seq

    def save(change: Callable[[Thumb], None]) -> None:
        try:
            change(Thumb(session, message.id, rater, share, offer, state.get(seen_key)))
        except SaysoError as error:
            state[refusal_key] = refusal(error)

    def press(thumb: Thumb) -> None:
        thumb.press(None if state[key] is None else _RATINGS[state[key]])

    # Streamlit forgets a widget that one run leaves out, so the database has the last word.
    state[key] = _RATINGS.index(item.rating) if item else None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.feedback("thumbs", key=key, on_change=save, args=(press,))
        st.caption(told(offer))
    if refused := state.pop(refusal_key, None):
        st.warning(refused)
    _show_outcome(session, message.id, rater)
    if item:
        _note_form(item, f"{key}-{item.version}", save)
    return item


def _note_form(
    item: FeedbackItem, key: str, save: Callable[[Callable[[Thumb], None]], None]
) -> None:
    def write(thumb: Thumb) -> None:
        thumb.write_note(st.session_state[key])

    with st.expander("Edit your note" if item.note else "Add a note"):
        form = st.form(f"{key}-form", border=False)
        form.text_area("Note", item.note or "", key=key, placeholder="It goes with your rating.")
        form.form_submit_button("Save note", on_click=save, args=(write,))


def _show_outcome(session: Session, message_id: str, rater: str | None) -> None:
    def read() -> Outcome:
        item = session.feedback.get(message_id, rater=rater)
        return outcome(message_id, item, session.sharing.receipts(rater=rater))

    runs = count()

    @st.fragment(run_every=_POLL_SECONDS)
    def follow() -> None:
        is_poll = next(runs) > 0
        try:
            latest = read()
        except SaysoError as error:  # the session can be deleted while the page stays open
            st.caption(str(error))
            return
        if is_poll and not latest.is_waiting:
            st.rerun()  # only a run of the whole page stops the timer
        st.caption(latest.words)

    now = read()
    if now.is_waiting:
        follow()
    elif now.words:
        st.caption(now.words)
