"""Run the benchmarks, or those named, and print a Markdown table for each."""

import argparse
from importlib import import_module

NAMES = [
    "calls",
    "history",
    "spans",
    "delivery",
    "memory",
    "server",
    "inbox",
    "team",
    "forwarding",
    "many_hosts",
    "importing",
    "redaction_recall",
    "redaction_speed",
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    for name in names:
        print(f"\n## {name}\n\n| Work | Measured | Target |\n|---|---|---|", flush=True)
        for row in import_module(f"benchmarks.{name}").run():
            print(f"| {' | '.join(row)} |", flush=True)
