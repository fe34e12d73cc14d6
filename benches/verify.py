#!/usr/bin/env python3
"""Measures `spec verify`: its time beside `git diff`, and what it reports on real changes.

speed    times it on branches of 300 and 3,000 files.
changes  verifies the commits of verify.json, whose specs are model-labelled, and then spoils each:
         every place is left out in turn, one decided value is changed, and every task is ticked
         with no code.
prepare  writes those cases as numbered repositories for a reader who has not seen verify.json. In
         each, the reader runs `spec verify --json` and saves its verdicts beside it as NUMBER.json.
score    gives the same table as `changes`, with those files as --evidence.

CLONES holds a full clone of each repository, named OWNER+NAME. They are only read.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from speed import WORDS, Command, build, compare, generate

Json = dict[str, Any]
CASES: list[Json] = json.loads(Path(__file__).with_name("verify.json").read_text())
SPEC = "specs/change"


class Variant(NamedTuple):
    case: Json
    kind: str
    place: str = ""


def git(root: Path, *args: str) -> str:
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    argv = ["git", *identity, "-c", "commit.gpgsign=false", *args]
    return subprocess.run(argv, cwd=root, capture_output=True, text=True, check=True).stdout


def quoted(paths: list[str]) -> str:
    return ", ".join(f"`{path}`" for path in paths)


def write_spec(root: Path, case: Json) -> None:
    """A confirmed spec, with one ticked task for each decision that has places."""
    lines = ["# Progress", "", "## Original Goal", "", case["goal"], "", "## Interview Responses"]
    lines += ["", "### Goal Interview", "", "<!-- spec v1 confirmed -->", ""]
    tasks: list[str] = []
    for decision in case["decisions"]:
        lines.append(f"- {decision['topic']}: {decision['answer']}")
        if "places" in decision:
            places = quoted(decision["places"])
            lines.append(f"  - Places: {places}")
            tasks.append(f"- [x] 1.{len(tasks) + 1} {decision['topic']}, in {places}.")
        if "not_in" in decision:
            lines.append(f"  - Not in: {quoted(decision['not_in'])}")
    lines += ["", "**Places:**", "", *(f"- `{path}`" for path in case["places"])]
    (root / SPEC).mkdir(parents=True, exist_ok=True)
    (root / SPEC / ".progress.md").write_text("\n".join(lines) + "\n")
    (root / SPEC / "tasks.md").write_text("\n".join(["# Tasks", "", *tasks]) + "\n")


def variants(every_place: bool) -> Iterator[Variant]:
    for case in CASES:
        yield from (Variant(case, kind) for kind in ("real", "value", "empty"))
        places = case["places"] if every_place else [case["decisions"][0]["places"][0]]
        yield from (Variant(case, "place", place) for place in places)


def change_value(root: Path, case: Json) -> None:
    """Makes the replacements in the lines that the commit adds, tests and comments included."""
    patch = git(root, "diff", "--binary", case["parent"], case["commit"])
    lines = patch.splitlines(keepends=True)
    for old, new in case["spoil"]["replace"]:
        lines = [it.replace(old, new) if it[0] == "+" and it[:4] != "+++ " else it for it in lines]
    if "".join(lines) == patch:
        sys.exit(f"{case['id']}: nothing was spoiled")
    subprocess.run(
        ["git", "apply", "--whitespace=nowarn"], cwd=root, input="".join(lines).encode(), check=True
    )


def set_up(root: Path, clones: Path, variant: Variant) -> None:
    """Leaves the change uncommitted on the branch `change`, with `main` at its parent."""
    case = variant.case
    if not root.exists():
        source = clones / case["repo"].replace("/", "+")
        git(root.parent, "clone", "-q", "--shared", "--no-checkout", str(source), root.name)
        git(root, "remote", "remove", "origin")
    git(root, "checkout", "-qfB", "change", case["parent"])
    git(root, "clean", "-qfdx")
    for branch in git(root, "branch", "--format=%(refname:short)").split():
        if branch != "change":
            git(root, "branch", "-qD", branch)
    git(root, "branch", "main")
    if variant.kind == "value":
        change_value(root, case)
    elif variant.kind != "empty":
        git(root, "read-tree", "-um", case["commit"])
    if variant.kind == "place":
        git(root, "restore", "--source=main", "--staged", "--worktree", variant.place)
    git(root, "add", "-A")
    write_spec(root, case)


def tally(spec: str, root: Path, variant: Variant, counts: Counter[str], *more: str) -> None:
    argv = [spec, "verify", "--json", *more]
    done = subprocess.run(argv, cwd=root, capture_output=True, text=True, check=False)
    report = json.loads(done.stdout)
    if "error" in report:
        sys.exit(f"{root}: {report['error']['message']}")
    items = {item["id"]: item for item in report["items"]}
    decisions = [item for item in items.values() if item["kind"] == "decision"]
    name = variant.case["id"]
    counts[variant.kind] += 1
    if variant.kind == "real":
        counts["decisions"] += len(decisions)
        counts.update(f"real {item['status']}" for item in decisions)
        for item in (item for item in items.values() if item["needs_look"]):
            counts["real look"] += 1
            print(f"{name}: false alarm at {item['id']}: {item['why']}", file=sys.stderr)
    elif variant.kind == "value":
        item = items[variant.case["spoil"]["decision"]]
        counts["value reported"] += item["needs_look"]
        counts["value contradicted"] += item["status"] == "contradicted"
        print(f"{name}: changed value is {item['status']}: {item['why']}", file=sys.stderr)
    elif variant.kind == "empty":
        is_bare = all(item["status"] in ("no-evidence", "contradicted") for item in items.values())
        counts["empty reported"] += done.returncode == 1 and is_bare
    else:
        counts["place reported"] += items[variant.place]["status"] == "no-evidence"


def print_table(counts: Counter[str]) -> None:
    print("\n| Measure | Count |\n|---|--:|")
    for label, part, whole in [
        ("Real commits: decisions `contradicted`", "real contradicted", "decisions"),
        ("Real commits: decisions `shown`", "real shown", "decisions"),
        ("Real commits: false alarms under Needs a look", "real look", "decisions"),
        ("An empty implementation fails", "empty reported", "empty"),
        ("A missing place is reported", "place reported", "place"),
        ("A changed value needs a look", "value reported", "value"),
        ("A changed value is `contradicted`", "value contradicted", "value"),
    ]:
        print(f"| {label} | {counts[part]} of {counts[whole]} |")


def changes(spec: str, clones: Path) -> None:
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for variant in variants(every_place=True):
            root = Path(folder, variant.case["repo"].replace("/", "+"))
            set_up(root, clones, variant)
            tally(spec, root, variant, counts)
    print_table(counts)


def numbered(folder: Path) -> Iterator[tuple[Path, Variant]]:
    """The cases in a fixed shuffled order, so that a number says nothing of its case."""
    shuffled = list(variants(every_place=False))
    random.Random(1).shuffle(shuffled)
    return ((folder / f"{number:02}", variant) for number, variant in enumerate(shuffled))


def score(spec: str, folder: Path) -> None:
    counts: Counter[str] = Counter()
    for root, variant in numbered(folder):
        tally(spec, root, variant, counts, "--evidence", str(root.with_suffix(".json")))
    print_table(counts)


def speed(spec: str, runs: int) -> None:
    """Each changed file gains 20 lines. The spec has 12 decisions with a name and a value each."""
    commands = [
        Command("git diff main", ["git", "diff", "main"]),
        Command("spec verify", [spec, "verify", "--base", "main"], 3),
    ]
    for count in (300, 3000):
        root = Path(tempfile.mkdtemp())
        git(root, "init", "-q", "-b", "main")
        generate(root, range(count * 3))
        git(root, "add", "-A")
        git(root, "commit", "-qm", "Start")
        git(root, "checkout", "-qb", "change")
        paths = [path for path in git(root, "ls-files").split() if path.endswith(".py")][:count]
        for number, path in enumerate(paths):
            words = random.Random(number).choices(WORDS, k=40)
            pairs = zip(words[::2], words[1::2], strict=True)
            with (root / path).open("a") as file:
                file.writelines(f"{a}_{b} = load('{b}', size={len(a)})\n" for a, b in pairs)
        decisions = []
        for path, word in zip(paths[:12], WORDS, strict=False):
            with (root / path).open("a") as file:
                file.write(f"KEEP_{word.upper()}_DAYS = 14\n")
            answer = f"`KEEP_{word.upper()}_DAYS` is 14 days"
            decisions.append({"topic": f"Keep {word}", "answer": answer, "places": [path]})
        write_spec(root, {"goal": "Keep records", "decisions": decisions, "places": paths[:30]})
        git(root, "add", "-A")
        git(root, "commit", "-qm", "Change")
        compare(f"A branch of {count:,} files", root, commands, runs)
        shutil.rmtree(root)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("task", choices=["speed", "changes", "prepare", "score"])
    parser.add_argument("--spec", type=Path, help="the binary [default: a new release build]")
    parser.add_argument("--clones", type=Path, help="for changes and prepare")
    parser.add_argument("--cases", type=Path, help="the folder for prepare and score")
    parser.add_argument("--runs", type=int, default=15)
    args = parser.parse_args()

    def given(flag: str) -> Path:
        path: Path = getattr(args, flag) or parser.error(f"{args.task} needs --{flag}")
        return path.resolve()

    if args.task == "prepare":
        given("cases").mkdir(parents=True, exist_ok=True)
        for root, variant in numbered(given("cases")):
            set_up(root, given("clones"), variant)
        return
    spec = str((args.spec or build()).resolve())
    if args.task == "speed":
        speed(spec, args.runs)
    elif args.task == "changes":
        changes(spec, given("clones"))
    else:
        score(spec, given("cases"))


if __name__ == "__main__":
    main()
