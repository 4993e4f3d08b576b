"""The tuned OpenCL example against the best setting that an exhaustive search finds."""
import json
import re
from statistics import median
from typing import Any

from lab import BENCH, Failure, Lab

EXAMPLE = BENCH.parent / "examples" / "opencl"
KERNEL = EXAMPLE / "filter.cl"
SIDE = "256"
FINALISTS = 4


def forcing(choice: dict[str, Any]) -> str:
    knobs = [f"{name}={value}" for name, value in choice["knobs"].items()]
    return ":".join(["filter", choice["version"], *knobs])


def tuned(lab: Lab, search: str) -> dict[str, Any]:
    """The scenario, once that search has settled."""
    lab.run(lab.weft, "build", EXAMPLE / "filter.lara", EXAMPLE / "filter.c", KERNEL, "-O2", "-lOpenCL",
            "--arg", f"search={search}", "-o", search)
    lab.run(lab.weft, "tune", "--report", f"{search}.json", "--", f"./{search}", KERNEL, "2000", SIDE)
    report = json.loads((lab.work / f"{search}.json").read_text())
    scenario: dict[str, Any] = report["tuners"][0]["scenarios"][0]
    if scenario["state"] != "settled":
        raise Failure(f"the search '{search}' didn't settle")
    return scenario


def run(lab: Lab) -> None:
    model, everything = tuned(lab, "model"), tuned(lab, "exhaustive")
    measured = [one for one in everything["candidates"] if one.get("metrics")]
    leaders = sorted(measured, key=lambda one: float(one["metrics"]["time"]["mean"]))[:FINALISTS]
    rivals = {forcing(one) for one in [everything["best"], *leaders]}
    chosen = forcing(model["best"])

    # The host times its own events, so these figures owe nothing to the tuner's.
    times: dict[str, list[float]] = {choice: [] for choice in {chosen, "filter:original", *rivals}}
    checksums = set()
    for _ in range(3 * lab.rounds):
        for choice, samples in times.items():
            done = lab.run("./model", KERNEL, "300", SIDE, WEFT_FORCE=choice, WEFT_CACHE="off")
            checksums.add(done.stdout)
            samples.append(float(re.findall(r"takes ([\d.]+) ms", done.stderr)[0]))
    if len(checksums) > 1:
        raise Failure("the settings give different results")
    taken = {choice: median(samples) for choice, samples in times.items()}
    lab.report("settings that the exhaustive search measured", len(measured), "")
    lab.report("settings that the default search tried", len(model["candidates"]), "")
    lab.report("speed-up over the launch as written", taken["filter:original"] / taken[chosen])
    best = min(taken[one] for one in rivals)
    lab.report("time against the exhaustive search's best", taken[chosen] / best, most=1.05)
