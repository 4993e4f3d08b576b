"""Settled speed over the fastest of gcc -O2, gcc -O3 -march=native and clang -O3 -march=native.

Each round starts with an empty cache, and the output must be that of gcc -O2. $CC builds the woven program.
"""
import re
from statistics import median

from lab import BENCH, Failure, Lab

KERNELS = BENCH / "kernels"
NATIVE = ["-O3", "-march=native"]
PLAIN_BUILDS = [["gcc", "-O2"], ["gcc", *NATIVE], ["clang-19", *NATIVE]]
TARGETS: dict[str, dict[str, float]] = {
    "median": {"3x3": 100, "5x5": 100, "7x7": 40},
    "fir": {"8-taps": 5, "8-other": 5, "32-taps": 5},
    "sobel": {"sobel": 12},
    "matmul": {"n=700": 4.5, "shared-row": 0.8},
    "blur": {"radius=5": 6, "radius=13": 4.5},
}


def steady_times(errors: str) -> dict[str, float]:
    return {phase: float(ms) for phase, ms in re.findall(r"^steady (\S+) (\S+) ms$", errors, re.M)}


def one_round(lab: Lab, cache: str) -> dict[str, float]:
    plain = [lab.run(f"./plain{number}", CASE_SECONDS="0.8") for number in range(len(PLAIN_BUILDS))]
    woven = lab.run("./woven", WEFT_CACHE=str(lab.work / cache))
    if woven.stdout != plain[0].stdout:
        raise Failure(f"expected\n{plain[0].stdout}but got\n{woven.stdout}")
    times = steady_times(woven.stderr)
    return {phase: min(steady_times(run.stderr)[phase] for run in plain) / ms for phase, ms in times.items()}


def report_speedups(lab: Lab, name: str, targets: dict[str, float]) -> None:
    """Compares ./woven with the plain builds of the kernel of that name."""
    for number, compiler in enumerate(PLAIN_BUILDS):
        lab.run(*compiler, KERNELS / f"{name}.c", "-lm", "-o", f"plain{number}")
    rounds = [one_round(lab, f"{name}{number}") for number in range(lab.rounds)]
    for phase, least in targets.items():
        lab.report(f"{name} {phase}", median(ratios[phase] for ratios in rounds), least=least)


def run(lab: Lab) -> None:
    for name in lab.parts(TARGETS):
        source = KERNELS / f"{name}.c"
        lab.run(lab.weft, "build", source.with_suffix(".lara"), source, *NATIVE, "-lm", "-o", "woven")
        report_speedups(lab, name, TARGETS[name])
