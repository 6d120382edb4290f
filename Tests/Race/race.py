#!/usr/bin/env python3
"""Gives Tidings, Loro, yrs and Automerge the same work, and prints a table. It takes a few minutes.

It builds Tidings' side, and installs the others' Python packages in .build/race.
"""
import argparse
import json
import math
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
import libraries
import workloads

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
SCRATCH = ROOT / ".build" / "race"
PACKAGES = ["loro==1.19.0", "pycrdt==0.14.13", "automerge==0.2.0.dev4"]
TRACES = {"together": "friendsforever.json.gz", "alone": "seph-blog1.json.gz"}

# Each row's words, its unit, and how many times better than the best of the others Tidings is meant to be.
ROWS = {
    "title": ("set a title: edit, export and merge", "µs", 3),
    "move": ("move a card: edit, export and merge", "µs", 3),
    "offline": ("merge 10,000 offline edits from each side", "ms", 2),
    "open": ("open 10,000 cards and read them all", "ms", 1),
    "together": ("two people type, each keystroke sent and merged", "ms", 2),
    "alone": ("one person types", "ms", 1),
    "together size": ("the two people's text, saved", "KB", 1),
    "alone size": ("the one person's text, saved", "KB", 1),
    "observed": ("one person types, and the text has an observer", "ms", None),
    "call": ("a call from Python that does nothing", "µs", None),
}


def prepare():
    python = SCRATCH / "venv" / "bin" / "python"
    subprocess.run(["swift", "build", "-c", "release", "--product", "Race"], cwd=ROOT, check=True, stdout=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", python.parent.parent], check=True)
    subprocess.run([python, "-m", "pip", "install", "-q", "--disable-pip-version-check", "--only-binary", ":all:",
                    *PACKAGES], check=True)
    others = {name: [python, "-B", HERE / "jobs.py", name] for name in libraries.ALL}
    return {"Tidings": [ROOT / ".build" / "release" / "Race"]} | others


def measure(commands, jobs, rounds):
    """For each row, the best result of each library. They take turns, so that a slow spell of the machine hits all."""
    results = {row: {} for row in ROWS}
    for job, work in jobs.items():
        path = SCRATCH / f"{job}.json"
        path.write_text(json.dumps(work))
        names = [name for name in commands
                 if (name, job) != ("Tidings", "call") and not (name == "Loro tree" and job in TRACES)]
        for _ in range(rounds):
            print(f"{job}: {', '.join(names)}", file=sys.stderr)
            for name in names:
                runs = json.loads(subprocess.run([*commands[name], job, path, "3"], check=True, stdout=subprocess.PIPE).stdout)
                for row in runs[0]:
                    results[row][name] = min([run[row] for run in runs] + [results[row].get(name, math.inf)])
            times = [results[row] for row in runs[0] if ROWS[row][1] != "KB"]
            names = [name for name in names if name == "Tidings" or any(is_close(name, found) for found in times)]
    return results


def is_close(name, times):
    """Whether one of the others might yet prove the fastest of them."""
    return times[name] < 4 * min(time for other, time in times.items() if other != "Tidings")


def show(results, names):
    print("| work |", " | ".join(names), "| lead | target |")
    print("|---|" + "--:|" * (len(names) + 1) + "---|")
    for row, (words, unit, target) in ROWS.items():
        found, cells = results[row], []
        for name in names:
            value = found.get(name, 0) * {"µs": 1e6, "ms": 1e3, "KB": 1e-3}[unit]
            cells.append("" if not value else f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}")
        if target:
            lead = min(value for name, value in found.items() if name != "Tidings") / found["Tidings"]
            cells += [f"{lead:.2f}x", f"{target}x, {'met' if lead > target else 'missed'}"]
        print("|", " | ".join([words] + cells + ([] if target else ["", ""])), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", type=Path, help="a folder with " + " and ".join(TRACES.values())
                        + ", from github.com/josephg/editing-traces")
    parser.add_argument("--rounds", type=int, default=4, help="how many turns of three runs each library gets at each job")
    arguments = parser.parse_args()
    jobs = {"call": {}, "edit": workloads.single_edits(), "offline": workloads.offline_edits(), "open": workloads.board()}
    try:
        jobs |= {job: workloads.typing(arguments.traces / name) for job, name in TRACES.items()}
    except (OSError, ValueError) as error:
        parser.error(f"Can't read a trace. {error}")
    commands = prepare()
    show(measure(commands, jobs, max(1, arguments.rounds)), list(commands))


if __name__ == "__main__":
    main()
