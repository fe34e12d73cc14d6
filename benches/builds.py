#!/usr/bin/env python3
"""Times a cold `cargo install` and a cold `cargo test` of HEAD, beside those of an earlier commit.

Each build starts from an empty target folder, with the crates downloaded already.
"""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
FIRST_RELEASE = "ddb1af8"
COMMANDS = {
    "install": ["install", "--locked", "--path", ".", "--root", "installed"],
    "test": ["test", "--locked"],
}


class Cost(NamedTuple):
    wall: float
    cpu: float


def cpu_so_far() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost(revision: str, arguments: list[str]) -> Cost:
    with tempfile.TemporaryDirectory() as tree:
        archive = subprocess.check_output(["git", "archive", revision], cwd=ROOT)
        subprocess.run(["tar", "-x"], cwd=tree, input=archive, check=True)
        subprocess.run(["cargo", "fetch", "--quiet", "--locked"], cwd=tree, check=True)
        wall, cpu = time.perf_counter(), cpu_so_far()
        argv = ["cargo", *arguments, "--quiet", "--target-dir", "target"]
        subprocess.run(argv, cwd=tree, stdout=subprocess.DEVNULL, check=True)
        return Cost(time.perf_counter() - wall, cpu_so_far() - cpu)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", default=FIRST_RELEASE, help="the commit to compare with")
    parser.add_argument("--only", choices=COMMANDS)
    args = parser.parse_args()
    print("| Command | Base s | HEAD s | Wall ratio | CPU ratio |\n|---|--:|--:|--:|--:|")
    for name in [args.only] if args.only else COMMANDS:
        old, new = (cost(revision, COMMANDS[name]) for revision in (args.base, "HEAD"))
        ratios = f"{new.wall / old.wall:.2f} | {new.cpu / old.cpu:.2f}"
        print(f"| cargo {name} | {old.wall:.0f} | {new.wall:.0f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
