#!/usr/bin/env python3
"""Scores `spec find` and the example's places on real merged changes.

Each case of `places.tsv` has a goal, the kind of example that suits it (both model-labelled), and
the files that the real commit changed. The search runs at the commit's parent, in a scratch clone.
"""
import argparse
import csv
import json
import subprocess
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

PLACES = 12


class Score(NamedTuple):
    first_file: float
    closest: float
    first_example: float
    best_of_three: float
    filled: float


LABELS = [
    "The first file of `spec find` is a changed one",
    f"Changed files among the {PLACES} closest",
    "Changed files among the first example's places",
    "The same for the best of the first three examples",
    f"The first example's places, filled up to {PLACES} with the closest",
]


def find(spec: Path, tree: Path, *args: str) -> Any:
    done = subprocess.run([str(spec), "find", "--json", *args], cwd=tree, capture_output=True, check=False)
    return json.loads(done.stdout)


def paths(found: Any) -> list[str]:
    return [file["path"] for file in found.get("files", [])]


def score(spec: Path, tree: Path, case: dict[str, str], verbose: bool) -> Score:
    changed = set(case["files"].split())

    def share(places: list[str]) -> float:
        return len(changed & set(list(dict.fromkeys(places))[:PLACES])) / len(changed)

    closest = paths(find(spec, tree, "--limit", str(PLACES), case["goal"]))
    examples = find(spec, tree, "--limit", "3", "--examples", case["kind"], case["goal"])["examples"]
    places = [paths(find(spec, tree, "--limit", str(PLACES), "--like", f"{it['path']}:{it['line']}")) for it in examples]
    first = places[0] if places else []
    result = Score(bool(changed & set(closest[:1])), share(closest), share(first), max(map(share, places), default=0), share(first + closest))
    if verbose:
        offered = ", ".join(f"{it['owner'] or it['path']}.{it['name']} {share(found):.0%} of {len(found)}" for it, found in zip(examples, places))
        print(f"{case['goal']}\n  {'hit' if result.first_file else 'MISS'} {' '.join(closest[:3])}\n  {case['kind']}: {offered}")
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder of clones, each named OWNER+NAME")
    parser.add_argument("--spec", type=Path, required=True, help="the binary")
    parser.add_argument("--cases", type=Path, default=Path(__file__).with_name("places.tsv"))
    parser.add_argument("--verbose", action="store_true", help="show each case")
    args = parser.parse_args()
    scores = []
    with args.cases.open() as cases, tempfile.TemporaryDirectory() as scratch:
        for case in csv.DictReader(cases, delimiter="\t"):
            name = case["repository"].replace("/", "+")
            tree = Path(scratch, name)
            if not tree.exists():
                subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", args.clones / name, tree], check=True)
            subprocess.run(["git", "checkout", "-qf", "--detach", case["parent"]], cwd=tree, check=True)
            scores.append(score(args.spec.resolve(), tree, case, args.verbose))
    print(f"| {len(scores)} changes | Share |\n|---|--:|")
    for label, values in zip(LABELS, zip(*scores)):
        print(f"| {label} | {mean(values):.0%} |")


if __name__ == "__main__":
    main()
