import argparse
import json

from campaign import __doc__ as description
from campaign.run import run
from campaign.sabotage import BREAKS

KINDS = ["sqlite", "postgres"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m campaign", description=description)
    parser.add_argument("--seed", type=int, default=1, help="fixes the choices, not the timing")
    parser.add_argument("--kills", type=int, default=1000, help="for each database")
    parser.add_argument("--database", choices=KINDS, help="default: both")
    parser.add_argument("--sabotage", choices=BREAKS, help="break a guarantee on purpose")
    options = parser.parse_args()
    failed = False
    for kind in [options.database] if options.database else KINDS:
        violations, figures = run(
            kind, seed=options.seed, kills=options.kills, sabotage=options.sabotage
        )
        failed |= bool(violations)
        counted = {name: {"count": len(v), "first": v[:3]} for name, v in violations.items()}
        report = {"database": kind, **figures, "violations": counted}
        print(json.dumps(report, indent=2), flush=True)
    raise SystemExit(failed)
