"""Check many random histories against the oracle: `python -m tests.model 100000`."""

import argparse
import logging
import tempfile
from collections import Counter
from pathlib import Path

from tests.model.erasure import ErasingWorld
from tests.model.life import Violation
from tests.model.tracing import TracingWorld
from tests.model.world import STEPS, World
from tests.support.receiver import Receiver

SIDE_BY_SIDE = 100

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("histories", type=int)
parser.add_argument("--first-seed", type=int, default=0)
parser.add_argument("--steps", type=int, default=STEPS, help="after each one's opening turns")
parser.add_argument("--lending", action="store_true", help="with `Sayso(history=...)`")
parser.add_argument("--erasing", action="store_true", help="with subjects, who get erased")
parser.add_argument("--tracing", action="store_true", help="through `SaysoSpanProcessor`")
options = parser.parse_args()

logging.getLogger("sayso").setLevel(logging.ERROR)  # the outages are meant
totals, violations = Counter(), 0
with Receiver() as receiver:
    for done in range(0, options.histories, SIDE_BY_SIDE):
        seed, size = options.first_seed + done // SIDE_BY_SIDE, SIDE_BY_SIDE
        with tempfile.TemporaryDirectory() as name:
            kind = ErasingWorld if options.erasing else TracingWorld if options.tracing else World
            world = kind(seed, Path(name) / "host.db", Path(name), receiver, lends=options.lending)
            try:
                totals += world.run(min(size, options.histories - done), options.steps)
            except Violation as violation:  # it ends the other histories of this seed too
                violations += 1
                receiver.requests.clear()
                print(f"seed {seed}: {violation}", flush=True)
            else:
                print(f"seed {seed}: passed", flush=True)
print(", ".join(f"{number:,} {name}" for name, number in totals.most_common()))
raise SystemExit(bool(violations))
