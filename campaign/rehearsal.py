"""The same workers and checker on a fixed script, in one process and with no kills.

It gives each deliberate break something to spoil, which a random run may not.
"""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from campaign.check import Checker
from campaign.proxy import Proxy
from campaign.timelines import back_up, first_timeline
from campaign.worker import Worker
from sayso import Sayso
from sayso.inbox import Inbox
from tests.support.chat import sqlite_bytes
from tests.support.local_inbox import local_inbox

# For each session, what happens before a backup, after it, and after the restore. All is delivered
# at the end of each. A step is Ann's unless it says otherwise, and a rating is of the last answer.
SCRIPT = {
    "turn": ("ask, ask, regenerate, rate turn, look", "", "look"),
    "edited-note": ("ask, rate turn, rate turn, remark feedback", "", ""),
    "private": ("ask, rate none, ask, remark session", "", ""),
    "withdrawn-in-time": ("ask, rate session, withdraw", "", "look"),
    "withdrawn-later": ("ask, rate turn", "", "withdraw"),
    "two-raters": ("ask, bob rate turn, bob withdraw, rate session", "", ""),
    "taken-back": ("ask, ask, ask, edit_question, delete_exchange, remark session", "", ""),
    "returned": ("ask, ask, rate session", "", "revoke, slide_window, widen_window, rate session"),
    "retold": ("ask, ask, revoke, summarise, ask, rate session", "", ""),
    "restored": ("ask, rate session", "ask, rate session", "ask, rate session"),
    "restored-and-revoked": ("ask, rate session", "ask, ask, rate session", "revoke"),
}


def rehearse():
    """Returns the violations by guarantee, and how much was checked."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sayso-campaign-")))
        inbox = stack.enter_context(Inbox(folder / "inbox.db"))
        proxy = stack.enter_context(Proxy(stack.enter_context(local_inbox(inbox)), seed=0))
        proxy.calm_down()
        lost = first_timeline(folder, None)
        _play(0, lost, proxy.url)
        restored = back_up(lost, None)
        _play(1, lost, proxy.url)
        proxy.begin_timeline(restored.number)
        _play(2, restored, proxy.url)
        return Checker(proxy, inbox, sqlite_bytes(folder / "inbox.db")).check([lost, restored])


def _play(part, timeline, endpoint):
    ann, bob = Worker(timeline, "ann", 2 * part), Worker(timeline, "bob", 2 * part + 1)
    settings = {"endpoint": endpoint, "headers": timeline.headers, "background": False}
    with Sayso(timeline.database, **settings) as sayso:
        for name, parts in SCRIPT.items():
            session = sayso.sessions.get_or_create(name)
            for step in filter(None, parts[part].split(", ")):
                worker = bob if step.startswith("bob ") else ann
                _take_step(worker, session, *step.removeprefix("bob ").split())
        sayso.flush(60)


def _take_step(worker, session, action, *level):
    if action in ("rate", "withdraw"):
        getattr(worker, action)(session, session.messages()[-1].id, *level)
    elif action in ("remark", "revoke", "look"):
        getattr(worker, action)(session, *level)
    else:
        worker.move(session, action)
