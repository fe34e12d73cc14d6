#!/usr/bin/env python3
"""Counts how often a goal gets the questions of its own kind of work.

Each line of a goals file is `PACK[,PACK...] <tab> GOAL`: the best pack, then others that also fit,
or `none`. Each goal is run in an empty repository, so that only its words count.
"""
import argparse
import json
import subprocess
import tempfile
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from speed import build

ROOT = Path(__file__).resolve().parent.parent
TITLES = {path.stem: tomllib.loads(path.read_text())["title"].lower() for path in (ROOT / "templates/packs").glob("*.toml")}


def ask(spec: str, folder: str, *arguments: str) -> Any:
    return json.loads(subprocess.run([spec, *arguments, "--json"], cwd=folder, capture_output=True, check=True).stdout)


def packs_for(spec: str, goal: str) -> tuple[set[str], set[str]]:
    """The packs whose questions are asked if every recommendation is taken, and those only offered."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "init", "-q", folder], check=True)
        start = ["interview", "trial", "--goal", goal, "--no-commit"]
        prompt = ask(spec, folder, *start, "--dry-run")["prompt"]
        labels = [option["label"].lower() for option in prompt["options"] if prompt["id"] == "kind"]
        ask(spec, folder, *start, "--yes")
        decisions = ask(spec, folder, "show", "trial")["stages"][0]["decisions"]
    asked = {decision["id"].split(".")[0] for decision in decisions} & TITLES.keys()
    return asked, {pack for pack, title in TITLES.items() if any(label.endswith(title) for label in labels)} - asked


def outcomes(wanted: set[str], asked: set[str], offered: set[str]) -> list[str]:
    if wanted == {"none"}:
        return ["no pack fits: " + ("one is asked" if asked else "one is offered" if offered else "none is raised")]
    found = "asked" if wanted & asked else "offered" if wanted & offered else "missed"
    return [f"a pack fits: it is {found}", *(["a pack fits: an unfitting one is asked"] if asked - wanted else [])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("goals", nargs="?", type=Path, default=ROOT / "benches/goals.tsv")
    parser.add_argument("--spec", type=Path, help="the binary to run; without it, a release build is made")
    parser.add_argument("--verbose", action="store_true", help="print each goal's result")
    args = parser.parse_args()
    spec = str((args.spec or build()).resolve())
    rows = [line.split("\t") for line in args.goals.read_text().splitlines()]
    counts: Counter[str] = Counter()
    for wanted, goal in rows:
        asked, offered = packs_for(spec, goal)
        found = outcomes(set(wanted.split(",")), asked, offered)
        counts.update(found)
        if args.verbose:
            print("; ".join(found), wanted, ",".join(sorted(asked)), ",".join(sorted(offered)), goal, sep="\t")
    plain = sum(wanted == "none" for wanted, _ in rows)
    print("\n| Outcome | Goals | Share |\n|---|--:|--:|")
    for outcome, count in sorted(counts.items()):
        total = plain if outcome.startswith("no pack") else len(rows) - plain
        print(f"| {outcome} | {count} of {total} | {count / total:.0%} |")


if __name__ == "__main__":
    main()
