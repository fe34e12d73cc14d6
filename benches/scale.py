#!/usr/bin/env python3
"""Shows how time and memory grow with the number of specs, and with the size of one.

The usual spec is a real one: every stage of an interview, run with --yes. Larger projects hold
copies of it, and larger files repeat its decisions under other names. Each table starts with one
ripgrep pass over the same files.
"""
import argparse
import re
import subprocess
import tempfile
from pathlib import Path

from speed import GOAL, Command, build, compare

STAGES = ["goal", "research", "requirements", "design", "tasks"]
RIPGREP = Command("rg -c", ["rg", "-c", "--hidden", "Interview", "specs"])
DECISION = re.compile(r"^- ([^:\n]+)(: .*<!-- [\w-]+\.)(.* sum=.*\n)", re.MULTILINE)


def usual_spec(spec: str, root: Path) -> str:
    for stage in STAGES:
        argv = [spec, "interview", "usual", "--goal", GOAL, "--stage", stage, "--yes", "--no-commit"]
        subprocess.run(argv, cwd=root, stdout=subprocess.DEVNULL, check=True)
    return (root / "specs/usual/.progress.md").read_text()


def enlarged(text: str, times: int) -> str:
    """Repeats each decision until the file is about `times` as long."""
    copies = (times - 1) * len(text) // sum(len(line[0]) for line in DECISION.finditer(text))
    return DECISION.sub(
        lambda line: "".join(f"- {line[1]} {n}{line[2]}{n}-{line[3]}" for n in range(copies)) + line[0], text
    )


def one_large_spec(spec: str, root: Path, text: str, runs: int) -> None:
    commands = [
        RIPGREP,
        Command("spec show", [spec, "show", "usual"]),
        Command("one more decision", [spec, "interview", "usual", "--dry-run", "--record", "Owner: Ada"]),
        Command("spec check", [spec, "check"]),
    ]
    for times in (1, 10, 100):
        size = (root / "specs/usual/.progress.md").write_text(enlarged(text, times))
        compare(f"One spec of {size:,} bytes", root, commands, runs)


def many_specs(spec: str, root: Path, text: str, runs: int) -> None:
    commands = [
        RIPGREP,
        Command("spec list", [spec, "list"]),
        Command("first question", [spec, "interview", "--dry-run", "--json", "--goal", "Rate limit the API"]),
    ]
    for count in (50, 500, 5000):
        for name in ["usual", *(f"copy-{number}" for number in range(1, count))]:
            (root / "specs" / name).mkdir(exist_ok=True)
            (root / "specs" / name / ".progress.md").write_text(text)
        compare(f"{count:,} specs", root, commands, runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spec", type=Path, help="the binary to time; without it, a release build is made")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    spec = str((args.spec or build()).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        subprocess.run(["git", "init", "-q", scratch], check=True)
        text = usual_spec(spec, root)
        one_large_spec(spec, root, text, args.runs)
        many_specs(spec, root, text, args.runs)


if __name__ == "__main__":
    main()
