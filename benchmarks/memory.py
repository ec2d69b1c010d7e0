"""The extra memory to preview and deliver a huge session, or a backlog. Linux only."""

import tempfile
from pathlib import Path

from benchmarks.workload import (
    QUIET,
    collector,
    fill,
    in_a_fresh_process,
    megabytes,
    rate_small_sessions,
)
from sayso import Sayso

SIZES = (100_000, 1_000_000)
BACKLOGS = (2000, 20_000)


def run() -> list[tuple[str, str, str]]:
    return [*_huge_session(), _backlog()]


def _backlog():
    peaks = []
    with collector() as (url, arrived):
        for size in BACKLOGS:
            with tempfile.TemporaryDirectory() as folder:
                database = Path(folder) / "host.db"
                with Sayso(database, endpoint=url, **QUIET) as sayso:
                    rate_small_sessions(sayso, size)
                peaks.append(in_a_fresh_process(_extra_megabytes, _flush, database, url))
                assert arrived() == 5 * size
    measured = " and ".join(f"{peak:.0f} MB" for peak in peaks)
    return "Extra memory to deliver 2,000 waiting sessions, and 20,000", measured, "flat"


def _huge_session():
    peaks = {_preview: [], _deliver: []}
    with collector() as (url, arrived):
        for size in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                database = Path(folder) / "host.db"
                with Sayso(database, endpoint="") as sayso:
                    fill(sayso.sessions.create("s"), size)
                for work, results in peaks.items():
                    results.append(in_a_fresh_process(_extra_megabytes, work, database, url))
                assert arrived() == size + 1
    return [
        (
            f"Extra memory to {work.__name__[1:]} 100,000 events, and 1,000,000",
            " and ".join(f"{peak:.0f} MB" for peak in results),
            "under 64 MB, and flat",
        )
        for work, results in peaks.items()
    ]


def _extra_megabytes(work, database, url):
    with Sayso(database, endpoint=url, **QUIET) as sayso:
        before = megabytes("VmRSS")
        work(sayso)
        return megabytes("VmHWM") - before


def _preview(sayso):
    preview = sayso.sessions.get("s").sharing.preview()
    assert sum(1 for _ in preview.records) == preview.through_seq + 1


def _deliver(sayso):
    sayso.sessions.get("s").feedback.put("m1", "negative")
    _flush(sayso)


def _flush(sayso):
    assert sayso.flush(1200)
