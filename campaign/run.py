"""One campaign on one kind of database."""

import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import httpx
from sqlalchemy import inspect

from campaign.check import Checker
from campaign.proxy import Proxy
from campaign.sabotage import BREAKS
from campaign.timelines import HEADER, back_up, first_timeline
from campaign.worker import pick, work
from sayso.cli import main
from sayso.inbox import Inbox
from tests.support.chat import connect, sql, sqlite_bytes
from tests.support.local_inbox import post
from tests.support.ports import free_port, is_listening, wait_until
from tests.support.postgres import Postgres
from tests.support.receiver import Reply

VICTIMS = {"host-0": 4, "host-1": 4, "host-2": 4, "courier-0": 2, "courier-1": 2, "inbox": 3}
KILLS_PER_ROUND = 24
BACKUP_AT, POSTGRES_CRASH_AT, RESTORE_AT = 6, 9, 12  # kills into each round
CALLS_PER_KILL = 8  # at least, so that a slow machine tests as much as a fast one
CALLS_PER_SESSION = 60

# Forking from a process that has done the imports makes a restart take milliseconds.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(
    ["campaign.run", "sayso.inbox.app", "sayso.destinations.http", "psycopg", "uvicorn"]
)


def _child(sabotage, target, arguments, options):
    if sabotage:
        setattr(*BREAKS[sabotage][1:])
    target(*arguments, **options)


def _command(endpoint, timeline, *arguments):
    os.environ.update(SAYSO_ENDPOINT=endpoint, SAYSO_HEADERS=f"{HEADER}={timeline.number}")
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    sys.argv = ["sayso", *map(str, arguments)]
    main()


class Campaign:
    def __init__(self, stack, kind, seed, sabotage):
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sayso-campaign-")))
        self.postgres = stack.enter_context(Postgres(durable=True)) if kind == "postgres" else None
        self.timelines = [first_timeline(folder, self.postgres)]
        self.inbox = self.postgres.create_database() if self.postgres else str(folder / "inbox.db")
        self.port, self.backup, self.calls_undone = free_port(), None, 0
        once_each = httpx.Limits(max_keepalive_connections=0)
        self.client = stack.enter_context(httpx.Client(verify=False, timeout=60, limits=once_each))
        self.proxy = stack.enter_context(Proxy(self.post, seed))
        self.chance, self.sabotage = random.Random(seed), sabotage
        self.running, self.faults, self.crashes = {}, Counter(), []
        stack.callback(lambda: [self.kill(name) for name in list(self.running)])

    @property
    def timeline(self):
        return self.timelines[-1]

    def post(self, body):
        try:
            return post(self.client, f"http://127.0.0.1:{self.port}/v1/logs", body)
        except httpx.TransportError:
            return Reply(502)

    def calls_made(self):
        return self.timeline.journal.read_bytes().count(b'"acknowledged"')

    def start(self, name):
        role, url, options = name.partition("-")[0], self.proxy.url, {}
        timeline = self.timeline
        if role == "host":
            target, arguments = work, (timeline, url)
            options = {
                "rater": name,
                "seed": self.chance.getrandbits(48),
                "first_session": self.calls_made() // CALLS_PER_SESSION,
                "background": name != "host-0",
            }
        elif role == "courier":
            target, arguments = (
                _command,
                (url, timeline, "courier", "--database", timeline.database),
            )
        else:
            where = ("--database", self.inbox, "--port", self.port)
            target, arguments = _command, (url, timeline, "inbox", "serve", *where)
        process = _processes.Process(
            target=_child, args=(self.sabotage, target, arguments, options)
        )
        process.start()
        self.running[name] = process

    def kill(self, name):
        """True if the process was still alive to be killed."""
        process = self.running.pop(name)
        process.kill()
        process.join()
        if process.exitcode != -9:
            self.faults[f"{name.partition('-')[0]} exited by itself"] += 1
            # A command that starts while its database is down is meant to exit.
            if name.startswith("host") or not self.postgres:
                self.crashes.append(f"{name} exited with status {process.exitcode}")
        return process.exitcode == -9

    def make_faults(self, kills):
        for name in VICTIMS:
            self.start(name)
        for number in range(1, kills + 1):
            time.sleep(self.chance.expovariate(5))
            wait_until(partial(self.has_made_or_crashed, number * CALLS_PER_KILL), 120)
            while not self.kill(name := pick(self.chance, VICTIMS)):
                self.start(name)
            self.faults[f"{name.partition('-')[0]} killed"] += 1
            self.start(name)
            self.disturb_database(number % KILLS_PER_ROUND)

    def disturb_database(self, kills_into_round):
        if self.postgres and kills_into_round == POSTGRES_CRASH_AT:
            self.postgres.stop()
            self.postgres.start()
            self.faults["PostgreSQL crashed"] += 1
        elif kills_into_round in (BACKUP_AT, RESTORE_AT):
            senders = [name for name in VICTIMS if name != "inbox"]
            for name in senders:
                self.kill(name)
            if kills_into_round == BACKUP_AT:
                self.backup = back_up(self.timeline, self.postgres)
            else:
                self.restore()
            for name in senders:
                self.start(name)

    def restore(self):
        calls = self.calls_made()
        self.timelines.append(self.backup)
        self.calls_undone += calls - self.calls_made()
        self.proxy.begin_timeline(self.timeline.number)
        self.faults["hosts restored from a backup"] += 1

    def has_made_or_crashed(self, calls):
        """Hosts that crash may never make the calls, and the run must go on to report them."""
        self.start_the_dead()
        return self.calls_made() + self.calls_undone >= calls or self.crashes

    def start_the_dead(self):
        """As a supervisor would."""
        for name, process in list(self.running.items()):
            if not process.is_alive():
                self.kill(name)
                self.start(name)

    def settle_and_check(self):
        """The couriers that are running must catch up by themselves, with no flush."""
        for name in VICTIMS:
            if name.startswith("host"):
                self.kill(name)
        self.proxy.calm_down()
        wait_until(self.is_settled, 400)  # longer than the longest backoff
        with Inbox(self.inbox) as inbox:
            violations, checked = Checker(self.proxy, inbox, self.inbox_bytes()).check(
                self.timelines
            )
        return violations | ({"crashed": self.crashes} if self.crashes else {}), checked

    def is_settled(self):
        self.start_the_dead()
        return is_listening(self.port) and not (
            sql(self.timeline.database, "SELECT id FROM grants LIMIT 1")
            or sql(self.inbox, "SELECT * FROM pending_scrubs")
        )

    def inbox_bytes(self):
        if not self.postgres:
            return sqlite_bytes(self.inbox)
        with connect(self.inbox) as connection:
            tables = inspect(connection).get_table_names()
        return repr([sql(self.inbox, f"SELECT * FROM {table}") for table in tables]).encode()


def run(kind, *, seed, kills, sabotage=None):
    """Returns the violations by guarantee, and the run's figures."""
    with ExitStack() as stack:
        campaign = Campaign(stack, kind, seed, sabotage)
        campaign.make_faults(kills)
        violations, checked = campaign.settle_and_check()
    proxy = {f"proxy: {fault}": times for fault, times in campaign.proxy.faults.items()}
    return violations, dict(sorted((campaign.faults | Counter(proxy)).items())) | checked
