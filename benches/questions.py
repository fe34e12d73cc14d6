#!/usr/bin/env python3
"""Replays the interview with no model on real merged changes, for the figures that need no grader.

Each case of `questions.json` has a goal, the replies of a reader who played its developer (both
model-labelled), and the files that the real commit changed. It runs at the commit's parent.
"""
import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

Json = dict[str, Any]
STEERING = ("shape", "example", "agenda")


def call(spec: Path, tree: Path, *args: str) -> Json:
    done = subprocess.run([str(spec), args[0], "--json", *args[1:]], cwd=tree, capture_output=True, check=False)
    result: Json = json.loads(done.stdout)
    return result


def replay(spec: Path, tree: Path, case: Json) -> Counter[str]:
    changed = set(case["files"])
    found = call(spec, tree, "find", "--limit", "1", "--", case["goal"])["files"]
    start = ["interview", "case", "--no-commit", "--model", "none", f"--goal={case['goal']}"]
    prompt = call(spec, tree, *start)["prompt"]
    counts = Counter(cases=1, first_file=bool(found) and found[0]["path"] in changed)
    if prompt["kind"] == "question" and prompt["id"] not in STEERING:
        print(f"{prompt['id']} leads for: {case['goal']}")
        counts["led"] += 1
    for reply in case["replies"]:
        offered = len(prompt["items"]) if prompt["id"] == "agenda" else 0
        step = call(spec, tree, *start, f"--reply={reply}")
        prompt = step["prompt"]
        if not prompt:
            break
        if offered and prompt["id"] != "agenda":
            marker = (tree / step["file"]).read_text().split(" agenda=")[1].split()[0]
            counts.update(lines=offered, ticked=0 if marker == "none" else marker.count(",") + 1)
    places = [place["path"] for place in call(spec, tree, "show", "case")["files"]][:12]
    counts.update(changed=len(changed), placed=len(changed & set(places)))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder of clones, each named OWNER+NAME")
    parser.add_argument("--spec", type=Path, required=True, help="the binary")
    args = parser.parse_args()
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for case in json.loads(Path(__file__).with_suffix(".json").read_text()):
            name = case["repo"].replace("/", "+")
            tree = Path(scratch, name)
            if not tree.exists():
                subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", args.clones / name, tree], check=True)
            subprocess.run(["git", "checkout", "-qf", "--detach", case["parent"]], cwd=tree, check=True)
            subprocess.run(["git", "clean", "-qfd"], cwd=tree, check=True)
            total.update(replay(args.spec.resolve(), tree, case))
    print("| Measure | Result |\n|---|--:|")
    for label, part, whole in [
        ("A pack leads", "led", "cases"),
        ("The first file of `spec find` is a changed one", "first_file", "cases"),
        ("Agenda lines ticked", "ticked", "lines"),
        ("Changed files among at most 12 places", "placed", "changed"),
    ]:
        print(f"| {label} | {total[part]} of {total[whole]} ({total[part] / max(total[whole], 1):.0%}) |")


if __name__ == "__main__":
    main()
