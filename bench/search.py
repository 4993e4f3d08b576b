"""Evaluations to come within 5% of the optimum, on the measured spaces in the folder of search:FOLDER."""
from pathlib import Path
from statistics import geometric_mean

from lab import BENCH, Failure, Lab

RUNTIME = BENCH.parent / "runtime"
SEEDS = "100"


def run(lab: Lab) -> None:
    if not lab.part:
        print("  skipped: no folder was given; docs/runtime.md says what it holds")
        return
    spaces = sorted(Path(lab.part).resolve().glob("*.csv"))
    if not spaces:
        raise Failure(f"'{lab.part}' holds no .csv file")
    sources = [BENCH / "search/search.cpp", RUNTIME / "tune/Search.cpp", RUNTIME / "tune/ModelSearch.cpp"]
    lab.run("clang++-19", "-std=c++20", "-O2", f"-I{RUNTIME}", *sources, "-o", "search")
    medians, costs = [], []
    for space in spaces:
        evaluations, microseconds = map(float, lab.run("./search", "model", SEEDS, space).stdout.split())
        lab.report(f"{space.stem}, median of {SEEDS} seeds", evaluations, "")
        medians.append(evaluations)
        costs.append(microseconds)
    lab.report("geometric mean", geometric_mean(medians), "", most=70)
    lab.report("time of one proposal, in the costliest space", max(costs), "us")
