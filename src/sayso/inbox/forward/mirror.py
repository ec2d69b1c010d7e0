"""Make a tracing tool hold what the inbox holds: remove first, then send traces, then scores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import Any

from sqlalchemy import Connection

from sayso import clock
from sayso.inbox.forward import encoding, state, traces
from sayso.inbox.forward.client import NotThereYet, PartlyRejected
from sayso.inbox.forward.kinds.tool import Score, Tool
from sayso.inbox.forward.ledger import Item, Job, Ledger
from sayso.inbox.forward.outline import PlannedScore, PlannedTrace, outline, skeletons
from sayso.inbox.forward.rounds import Round
from sayso.inbox.ingest.records import digest
from sayso.log.values import from_json, to_json
from sayso.ranges import Ranges
from sayso.storage.database import Database

PATIENCE = 6  # tries, about 15 seconds, before a trace that does not show counts as lost
_TRACES_AT_ONCE = 500
_MARK = slice(6, 18)  # of a trace id: its ends stay unlike, since tools show and sample by those

Held = tuple[Job, Item]


@dataclass
class _Plan:
    traces: dict[str, PlannedTrace] = field(default_factory=dict)
    scores: dict[str, PlannedScore] = field(default_factory=dict)

    def wants(self, item: Item) -> bool:
        if item.kind == "trace":
            return item.key in self.traces
        return item.key in self.scores and self.scores[item.key].version == item.version


class Mirror:
    """Ids depend on the project and on nothing else of a target, so adding it again repeats none.

    They are never the app's own: it may export those itself, and a fork shares its parent's.
    """

    def __init__(
        self, tool: Tool, database: Database, ledger: Ledger, inbox_url: str | None
    ) -> None:
        self._tool, self._database, self._ledger = tool, database, ledger
        self._inbox_url = inbox_url

    def carry(self, round: Round) -> None:
        plans: dict[Job, _Plan] = {}
        with self._database.read() as connection:
            lifecycles = [job.lifecycle_id for job in round.jobs]
            sessions = state.sessions_of(connection, lifecycles)
            feedback = state.feedback_of(connection, lifecycles)
            rows = skeletons(connection, [one.position for its in sessions.values() for one in its])
            for job in round.jobs:
                given = sessions[job.lifecycle_id], feedback[job.lifecycle_id], rows
                round.guard([job], partial(self._plan, plans, connection, job, *given))
        known = {id for job in plans for id in job.items}
        unwanted = list(self._unwanted(plans))
        for kind in round.in_order(["trace", "score"]):
            self._remove(round, kind, [held for held in unwanted if held[1].kind == kind])
        for job in plans:
            if job.sweep:
                self._sweep(round, job, known)
        if round.in_order(["trace", "score"])[0] == "score":
            self._send_scores(round, plans)
        self._send_traces(round, plans)
        self._send_scores(round, plans)

    def _plan(
        self,
        plans: dict[Job, _Plan],
        connection: Connection,
        job: Job,
        sessions: list[Any],
        feedback: list[Any],
        rows: dict[int, list[Any]],
    ) -> None:
        """A withdrawal leaves a conversation where it is, but sends no more of it."""
        plan, before, covered = _Plan(), from_json(job.covered), {}
        skipped = {(i.id, i.version) for i in job.items.values() if i.state == "skipped"}
        for session in sessions:
            its = [row for row in feedback if row.kind and row.session == session.position]
            its = [row for row in its if (row.id, str(row.seq)) not in skipped]
            shared = Ranges.union(Ranges.loads(row.shares) for row in its)
            seqs = shared | Ranges.from_flat(before.get(str(session.position), []))
            seqs &= Ranges.loads(session.received)
            covered[str(session.position)] = seqs.flat()
            planned, scores = outline(connection, session, rows[session.position], seqs, its)
            plan.scores |= {score.feedback.id: score for score in scores}
            plan.traces |= {trace.key: trace for trace in planned}
        job.covered = to_json(covered)[0]
        plans[job] = plan

    def _unwanted(self, plans: dict[Job, _Plan]) -> Iterator[Held]:
        now = clock.now()
        for job, plan in plans.items():
            for item in job.items.values():
                if item.state == "removed":
                    if (item.due or 0) <= now:
                        yield job, item
                elif item.state != "skipped" and not plan.wants(item):
                    yield job, item
                elif item.state == "doubtful" and not self._tool.ignores_repeats:
                    yield job, replace(item, sent_at=now)  # and is sent again under a new id

    def _remove(self, round: Round, kind: str, given: list[Held]) -> None:
        remove = self._tool.remove_traces if kind == "trace" else self._tool.remove_scores
        for batch in round.batches(given, self._tool.at_once[f"remove {kind}s"]):
            round.check()
            if not round.attempt(_jobs(batch), partial(remove, [item for _, item in batch])):
                gone = [(job, self._removed(item)) for job, item in batch]
                with self._ledger.writing() as connection:
                    self._ledger.save(connection, (held for held in gone if held[1].due))
                    self._ledger.drop(connection, (held for held in gone if not held[1].due))

    def _removed(self, item: Item) -> Item:
        """A write that the tool has queued can overtake the removal, which is then repeated."""
        now, tool = clock.now(), self._tool
        age = now - item.sent_at
        may_be_queued = item.state != "sent" or item.kind in tool.queues
        is_recent = may_be_queued and tool.settles_in > 0 and age < tool.settles_in
        due = now + max(tool.first_repeat, age) if is_recent else None
        return replace(item, state="removed", due=due)

    def _sweep(self, round: Round, job: Job, known: set[str]) -> None:
        """The tool may have traces that the ledger has lost, in a restore or with its target."""
        mark, found = self._mark(job), set[str]()
        round.check()
        if not round.attempt([job], lambda: found.update(self._tool.find_traces(mark))):
            # A tool that ignored the filter must not cost the team its other traces.
            strays = (id for id in found - known if id[_MARK] == mark)
            # One may be wanted still, and must then not be sent under an id that is being deleted.
            sent_at = 0 if self._tool.reuses_ids else clock.now()
            held = [
                (job, Item(job.lifecycle_id, id, "trace", "", sent_at=sent_at)) for id in strays
            ]
            self._remove(round, "trace", held)
            job.sweep = job.failure is not None

    def _send_traces(self, round: Round, plans: dict[Job, _Plan]) -> None:
        missing = []
        for job, plan in plans.items():
            held = _live(job, "trace")
            for key, trace in plan.traces.items():
                if key not in held:
                    birth = trace.feedback and trace.feedback.seq
                    item = Item(job.lifecycle_id, self._new_id(job, key, birth), "trace", key)
                    missing.append((job, (item, trace)))
                elif held[key].state == "doubtful" and self._tool.ignores_repeats:
                    missing.append((job, (held[key], trace)))
        for batch in round.batches(missing, _TRACES_AT_ONCE):
            while batch:
                round.check()
                built = self._build(round, batch)
                self._send(round, built, self._send_pieces)

    def _build(
        self, round: Round, batch: list[tuple[Job, tuple[Item, PlannedTrace]]]
    ) -> list[tuple[Job, Item, Any]]:
        """Takes about a request's worth off `batch`. The feed will tell of what has changed."""
        built: list[tuple[Job, Item, Any]] = []
        size = 0

        def build_one(connection: Connection, job: Job, item: Item, trace: PlannedTrace) -> None:
            nonlocal size
            spans = traces.build(connection, trace, item.id, self._mark(job))
            pieces = self._tool.encode(trace.session, spans)
            built.append((job, item, pieces))
            size += sum(map(len, pieces))

        with self._database.read() as connection:
            now = state.sessions_of(connection, {job.lifecycle_id for job, _ in batch})
            erasures = {row.position: state.erasures_of(row) for its in now.values() for row in its}
            while batch and size < encoding.REQUEST_BYTES / 2:
                job, (item, trace) = batch.pop(0)
                if erasures.get(trace.session.position) == state.erasures_of(trace.session):
                    round.guard([job], partial(build_one, connection, job, item, trace))
        return built

    def _send_pieces(self, built: Sequence[list[bytes]]) -> None:
        self._tool.send_spans([piece for pieces in built for piece in pieces])

    def _send_scores(self, round: Round, plans: dict[Job, _Plan]) -> None:
        missing = []
        for job, plan in plans.items():
            held, sent = _live(job, "score"), _live(job, "trace")
            for key, planned in plan.scores.items():
                trace, item = sent.get(planned.trace.key), held.get(key)
                if trace is None or trace.state != "sent":
                    continue
                if item is None:
                    id = self._new_id(job, key, planned.version)
                    item = Item(job.lifecycle_id, id, "score", key, planned.version, trace.id)
                elif item.state == "sent" or not (plan.wants(item) and self._tool.ignores_repeats):
                    continue
                missing.append((job, (item, planned)))
        for batch in round.batches(missing, self._tool.at_once["send scores"]):
            round.check()
            with self._database.read() as connection:
                current = state.still_current(connection, [p.feedback for _, (_, p) in batch])
            built: list[tuple[Job, Item, Any]] = []
            for job, (item, planned) in batch:
                if planned.feedback.id in current:
                    round.guard([job], partial(self._add_score, built, job, item, planned))
            if isinstance(self._send(round, built, self._tool.send_scores), NotThereYet):
                lost = [(j, j.items[str(i.trace_id)]) for j, i, _ in built if j.attempts > PATIENCE]
                self._save([(job, replace(trace, state="doubtful")) for job, trace in lost])

    def _send(
        self, round: Round, built: list[tuple[Job, Item, Any]], send: Callable[[list[Any]], None]
    ) -> Exception | None:
        """The ledger has each item before its request is made."""
        if not built:
            return None
        new = [(job, item) for job, item, _ in built if item.id not in job.items]
        held = [(job, replace(item, sent_at=clock.now())) for job, item, _ in built]
        self._save(held)
        failure = round.attempt(_jobs(held), partial(send, [content for *_, content in built]))
        with self._ledger.writing() as connection:
            if failure is None or isinstance(failure, PartlyRejected):
                self._ledger.save(connection, ((j, replace(i, state="sent")) for j, i in held))
                if failure:
                    self._ledger.count_unconfirmed(connection, len(held))
            elif not failure.may_have_arrived:
                self._ledger.drop(connection, new)
        return failure

    def _save(self, given: list[Held]) -> None:
        if given:
            with self._ledger.writing() as connection:
                self._ledger.save(connection, given)

    def _add_score(
        self, built: list[tuple[Job, Item, Any]], job: Job, item: Item, planned: PlannedScore
    ) -> None:
        row, trace_id = planned.feedback, str(item.trace_id)
        note, correction = (t and encoding.fit(from_json(t)) for t in (row.note, row.correction))
        details = state.summary(row, self._inbox_url)
        details |= {k: v for k, v in (("correction", correction), ("rater", row.rater)) if v}
        span_id = traces.span_id(trace_id, planned.span)
        session = planned.trace.session
        score = Score(item.id, trace_id, span_id, session, row.time, row.rating, note, details)
        built.append((job, item, score))

    def _mark(self, job: Job) -> str:
        return digest(self._tool.project, job.lifecycle_id)[_MARK]

    def _new_id(self, job: Job, key: str, birth: object) -> str:
        """Not one that is still being removed."""
        mark, birth = self._mark(job), None if self._tool.reuses_ids else birth
        digests = (digest(mark, key, birth, attempt) for attempt in count())
        ids = (one[: _MARK.start] + mark + one[_MARK.stop :] for one in digests)
        return next(id for id in ids if id not in job.items)


def _live(job: Job, kind: str) -> dict[str, Item]:
    return {i.key: i for i in job.items.values() if i.kind == kind and i.state != "removed"}


def _jobs(batch: Sequence[Held]) -> list[Job]:
    return list(dict.fromkeys(job for job, _ in batch))
