"""Check the receipts of many random histories: `python -m tests.model.receipts 10000`."""

import argparse
import logging
import tempfile
from collections import Counter
from pathlib import Path

from tests.model.receipts.restores import RestoredWorld
from tests.model.receipts.world import World
from tests.support.receiver import Receiver

SIDE_BY_SIDE = 12

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("histories", type=int)
parser.add_argument("--first-seed", type=int, default=0, help="every third seed has restores")
options = parser.parse_args()

logging.getLogger("sayso").setLevel(logging.CRITICAL)  # the faults are meant
totals = Counter()
with Receiver() as receiver:
    for done in range(0, options.histories, SIDE_BY_SIDE):
        seed = options.first_seed + done // SIDE_BY_SIDE
        print(f"seed {seed}, after {done:,} histories", flush=True)
        with tempfile.TemporaryDirectory() as name:
            if seed % 3 == 2:
                world = RestoredWorld(seed, Path(name), receiver)
            else:
                world = World(seed, Path(name) / "host.db", receiver)
            totals += world.run(min(SIDE_BY_SIDE, options.histories - done))
print(", ".join(f"{number:,} {name}" for name, number in totals.most_common()))
