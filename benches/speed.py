#!/usr/bin/env python3
"""Times `spec facts`, `spec find`, and the start and a later step of an interview beside one ripgrep pass.

The commands take turns, so that a busy machine slows them alike, and each figure is a median.
Then it measures time and peak memory on generated projects of up to 100,000 files. The
repositories given are only read, apart from the caches in their git directory.
"""
import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

GOAL = "Add rate limiting to the login endpoint"
RIPGREP = ["rg", "-i", "-c", "-e", "rate", "-e", "limiting", "-e", "login", "-e", "endpoint", "."]
WORDS = """account batch cache client config cursor email endpoint error event export field filter
handler index invoice job key limit login message order page parser payment queue rate record
request response retry schema search session store token upload user value webhook""".split()


class Command(NamedTuple):
    label: str
    argv: list[str]
    target: float | None = None
    cold: bool = False
    step: bool = False
    """A later step of an interview, which may use the answers that earlier steps left."""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def commands(spec: str, example: str) -> list[Command]:
    interview = [spec, "interview", "--dry-run", "--json", "--goal", GOAL]
    return [
        Command("rg -i -c", RIPGREP),
        Command("spec facts", [spec, "facts", "--json"], 1.5),
        Command("spec find", [spec, "find", "--json", GOAL], 2.5),
        Command("spec find --like", [spec, "find", "--json", "--like", example], 1.5),
        Command("first question", interview, 3),
        Command("first question, cold cache", interview, 6, cold=True),
    ]


def forget(repo: Path, pattern: str) -> None:
    found = subprocess.run(["git", "rev-parse", "--absolute-git-dir"], cwd=repo, capture_output=True, text=True, check=True)
    for cache in Path(found.stdout.strip(), "spec").glob(pattern):
        cache.unlink()


def run(command: Command, repo: Path) -> Cost:
    if command.cold:
        forget(repo, "history-*")
    if not command.step:
        forget(repo, "answers-*")
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen(command.argv, cwd=repo, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        if status != 0:
            output.seek(0)
            sys.exit(f"{command.label} failed in {repo}:\n{output.read().decode(errors='replace')}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)


def compare(title: str, repo: Path, chosen: list[Command], runs: int) -> None:
    rounds = [[run(command, repo) for command in chosen] for _ in range(runs + 1)][1:]
    costs = [Cost(*map(statistics.median, zip(*samples))) for samples in zip(*rounds)]
    print(f"\n{title}\n\n| Command | Wall ms | CPU ms | Peak MB | Wall ratio | CPU ratio | Target |\n|---|--:|--:|--:|--:|--:|--:|")
    for command, cost in zip(chosen, costs):
        print(f"| {command.label} | {cost.wall * 1000:.0f} | {cost.cpu * 1000:.0f} | {cost.megabytes:.0f} "
              f"| {cost.wall / costs[0].wall:.2f} | {cost.cpu / costs[0].cpu:.2f} | {command.target or ''} |", flush=True)


def compare_step(clone: Path, spec: str, peer: Command, runs: int) -> None:
    """Times a `--json` step of an interview that is under way, in a scratch clone."""
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["git", "clone", "-q", "--shared", clone, scratch], check=True)
        # No answer is remembered while a file is under two seconds old.
        time.sleep(2)
        argv = [spec, "interview", "timed", "--json", "--no-commit"]
        subprocess.run([*argv, "--goal", GOAL], cwd=scratch, stdin=subprocess.DEVNULL, capture_output=True, check=True)
        compare(f"{clone.name}, in an interview", Path(scratch), [peer._replace(step=True), Command("one --json step", argv, 3, step=True)], runs)


def generate(root: Path, numbers: range) -> None:
    """Python modules of about 1 kB, fifty a folder, in which nearly every name is a hit."""
    for number in numbers:
        pick = random.Random(number).choices(WORDS, k=62)
        functions = (f"def {a}_{b}({c}):\n    # Look up the {d}.\n    return {c}.{e}.get('{f}')\n\n\n"
                     for a, b, c, d, e, f in zip(*[iter(pick[2:])] * 6))
        folder = root / f"src/area{number // 2500}/part{number // 50}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{pick[0]}_{pick[1]}_{number}.py").write_text("import logging\n\n\n" + "".join(functions))


def build() -> Path:
    root = Path(__file__).resolve().parent.parent
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=root, check=True)
    return root / "target/release/spec"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path, help="clones, best of over 10,000 files")
    parser.add_argument("--spec", type=Path, help="the binary to time; without it, a release build is made")
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--sizes", type=int, nargs="*", default=[25_000, 50_000, 100_000], help="of the generated projects")
    parser.add_argument("--only", default="", help="time only the spec commands with this in their label")
    parser.add_argument("--like", default="retry_after", help="a name that is in every repository given")
    args = parser.parse_args()
    spec = str((args.spec or build()).resolve())
    peer, *ours = commands(spec, args.like)
    chosen = [peer, *(command for command in ours if args.only in command.label)]
    for repo in args.repositories:
        compare(repo.name, repo, chosen, args.runs)
        if args.only in "one --json step":
            compare_step(repo.resolve(), spec, peer, args.runs)
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["git", "init", "-q", scratch], check=True)
        sizes = sorted(args.sizes)
        for done, size in zip([0, *sizes], sizes):
            generate(Path(scratch), range(done, size))
            compare(f"{size:,} generated files", Path(scratch), [c for c in chosen if not c.cold and "--like" not in c.argv], min(args.runs, 3))


if __name__ == "__main__":
    main()
