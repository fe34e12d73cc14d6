#!/usr/bin/env python3
"""Times `spec check` and `spec diff`, each beside its peer in the same run.

    benches/review.py [--spec BINARY] [--clone OPENSPEC_CLONE] [--openspec PROGRAM] [PART...]

The parts are `openspec`, `hook` and `scale`. Without --spec the release binary is built. Without
--clone and --openspec, Fission-AI/OpenSpec is cloned and @fission-ai/openspec is installed into a
temporary folder. The commands of a comparison take turns, so that load falls on all alike.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = os.environ | {
    "OPENSPEC_TELEMETRY": "0",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_AUTHOR_NAME": "Bench",
    "GIT_AUTHOR_EMAIL": "bench@example.com",
    "GIT_COMMITTER_NAME": "Bench",
    "GIT_COMMITTER_EMAIL": "bench@example.com",
}

PROGRESS = """# Progress: feature-{n}

## Original Goal

Add feature {n}

## Interview Responses

### Goal Interview

<!-- spec v1 confirmed -->

- Limit key: Per account and per IP address <!-- rate-limit.key picked option=both -->
- Counter store: Redis <!-- rate-limit.store assumed -->
- Chosen approach: Extend the module -- reuse `app/m{n}.py`

**Codebase facts:**

- Framework: Django (`requirements.txt:1`)
- Related code: `app/m{n}.py:1`

**Guards:**

- Stay within: `app/m{n}.py`
"""


@dataclass(frozen=True)
class Timing:
    """Medians of the runs."""

    wall_ms: float
    cpu_ms: float
    peak_mib: float


def git(folder: Path, *args: str) -> None:
    subprocess.run(["git", *args], cwd=folder, env=ENVIRONMENT, check=True, capture_output=True)


def forget(folder: Path) -> None:
    shutil.rmtree(folder / ".git/spec", ignore_errors=True)


def once(folder: Path, command: list[str]) -> Timing:
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    child = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdin=quiet, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(child.pid, 0)
    wall = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(command)} failed in {folder} with {child.returncode}")
    return Timing(wall * 1000, (usage.ru_utime + usage.ru_stime) * 1000, usage.ru_maxrss / 1024)


def race(
    folder: Path, commands: list[list[str]], runs: int, before: Callable[[], None] = lambda: None
) -> list[Timing]:
    """The first round only warms the caches."""
    rounds = []
    for _ in range(runs + 1):
        before()
        rounds.append([once(folder, command) for command in commands])
    return [
        Timing(
            statistics.median(run.wall_ms for run in timings),
            statistics.median(run.cpu_ms for run in timings),
            statistics.median(run.peak_mib for run in timings),
        )
        for timings in zip(*rounds[1:])
    ]


def compare(title: str, top: Timing, bottom: Timing) -> None:
    print(
        f"  {title:<44}{top.wall_ms:8.1f} / {bottom.wall_ms:7.1f} ms = {top.wall_ms / bottom.wall_ms:5.1f}x"
        f"   (CPU {top.cpu_ms / bottom.cpu_ms:.1f}x)"
    )


def project(folder: Path, specs: int) -> Path:
    """A repository in which each spec has four files and cites a source file of its own."""
    (folder / "app").mkdir(parents=True)
    (folder / "requirements.txt").write_text("Django==5.1\n")
    (folder / "app/uncited.py").write_text("VALUE = 0\n")
    ids = range(1, 9)
    for n in range(specs):
        (folder / f"app/m{n}.py").write_text(f"def feature_{n}():\n    return {n}\n")
        home = folder / f"specs/feature-{n}"
        home.mkdir(parents=True)
        (home / ".progress.md").write_text(PROGRESS.format(n=n))
        (home / "design.md").write_text(f"# Design\n\n## Files to change\n\n- `app/m{n}.py`\n")
        requirements = (f"- **FR-{i}** When case {i} of {n} occurs, the system shall log it\n" for i in ids)
        (home / "requirements.md").write_text("# Requirements\n\n" + "".join(requirements))
        tasks = (f"- [ ] 1.{i} Handle case {i} in `app/m{n}.py`\n  - _Requirements: FR-{i}_\n" for i in ids)
        (home / "tasks.md").write_text("# Tasks\n\n" + "".join(tasks))
    git(folder, "init", "-qb", "main")
    git(folder, "add", "-A")
    git(folder, "-c", "gc.auto=0", "commit", "-qm", "Start")
    git(folder, "gc", "-q")
    return folder


def beside_openspec(spec: str, scratch: Path, clone: str | None, program: str | None) -> None:
    git(scratch, "clone", "-q", clone or "https://github.com/Fission-AI/OpenSpec", "OpenSpec")
    if program is None:
        install = ["npm", "install", "--silent", "--prefix", str(scratch / "npm"), "@fission-ai/openspec"]
        subprocess.run(install, check=True)
        program = str(scratch / "npm/node_modules/.bin/openspec")
    version = subprocess.check_output([program, "--version"], env=ENVIRONMENT, text=True).strip()
    folder, commands = scratch / "OpenSpec", [[program, "validate", "--all"], [spec, "check"]]
    print(f"On Fission-AI/OpenSpec, with openspec {version} (at least 20x)")
    compare("openspec validate --all / spec check", *race(folder, commands, 10))
    compare("the first run at a commit, with no cache", *race(folder, commands, 10, lambda: forget(folder)))


def hook(spec: str, scratch: Path) -> None:
    folder = project(scratch / "hook", 500)
    commands = [[spec, "check", "--staged"], ["git", "diff", "--cached", "--name-only"]]

    def stage(value: int) -> None:
        (folder / "app/uncited.py").write_text(f"VALUE = {value}\n")
        git(folder, "add", "-A")

    print("spec check --staged / git diff --cached --name-only, with 500 specs (at most 3x)")
    stage(1)
    compare("on the default branch", *race(folder, commands, 100))
    git(folder, "checkout", "-qb", "topic")
    git(folder, "commit", "-qm", "Earlier work")
    stage(2)
    compare("on a branch with a commit", *race(folder, commands, 100))
    compare("with no cache (at most 8x)", *race(folder, commands, 30, lambda: forget(folder)))


def scale(spec: str, scratch: Path) -> None:
    timings = []
    for specs in (500, 5000):
        folder = project(scratch / f"scale-{specs}", specs)
        for path in folder.glob("specs/*/requirements.md"):
            path.write_text(path.read_text().replace("log it", "count it", 1))
        timings.append(race(folder, [[spec, "check"], [spec, "diff"]], 3))
    print("5,000 specs / 500 specs, all of them edited (10x is linear)")
    for name, small, large in zip(("spec check", "spec diff"), *timings):
        compare(f"{name}, {large.peak_mib:.0f} / {small.peak_mib:.0f} MiB", large, small)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for option in ("--spec", "--clone", "--openspec"):
        parser.add_argument(option, type=os.path.abspath)
    parser.add_argument("parts", nargs="*", default=["openspec", "hook", "scale"])
    args = parser.parse_args()
    if args.spec is None:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    spec = args.spec or str(ROOT / "target/release/spec")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        parts: dict[str, Callable[[], None]] = {
            "openspec": lambda: beside_openspec(spec, scratch, args.clone, args.openspec),
            "hook": lambda: hook(spec, scratch),
            "scale": lambda: scale(spec, scratch),
        }
        if unknown := set(args.parts) - set(parts):
            parser.error(f"no part named {', '.join(sorted(unknown))}")
        for part in args.parts:
            parts[part]()


if __name__ == "__main__":
    main()
