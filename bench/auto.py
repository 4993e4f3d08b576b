"""What `weft auto` gains with no strategy, over the fastest plain build of GCC and Clang.

Each round starts with an empty cache, and the output must be that of gcc -O2. $CC builds the woven program.
"""
from lab import Lab
from speedups import KERNELS, NATIVE, report_speedups

TARGETS: dict[str, dict[str, float]] = {
    "matmul": {"n=700": 12},
    "fir": {"8-taps": 5, "32-taps": 5},
    "sobel": {"sobel": 12},
    "blur": {"radius=5": 6, "radius=13": 4.5},
    "columns": {"columns": 4},
    "tensor": {"tensor": 4},
    "motion": {"motion": 3},
    "chase": {"chase": 0.95},
}


def run(lab: Lab) -> None:
    for name in lab.parts(TARGETS):
        source = KERNELS / f"{name}.c"
        lab.run(lab.weft, "auto", source, *NATIVE, "-ffp-contract=off", "-lm", "-o", "woven",
                CASE_SECONDS="0.5", WEFT_CACHE=str(lab.work / f"{name}-search"))
        report_speedups(lab, name, TARGETS[name])
