"""Plain parallelize() on two cores, over the same nest as it is written, with each compiler's OpenMP."""
from statistics import median

from lab import BENCH, Lab

SOURCE = BENCH / "openmp/nests.c"
# What is measured, the program's arguments, and the least ratio.
NESTS = [
    ("forces between 8,000 bodies", ["forces", "8000", "1"], 1.7),
    ("forces between 16 bodies", ["forces", "16", "2000"], 0.97),
    ("product of 8x8 matrices", ["product", "8", "2000"], 0.97),
]


def run(lab: Lab) -> None:
    for compiler in lab.parts(["gcc", "clang-19"]):
        # Where a loop of a few instructions happens to lie would count for more than what is measured.
        flags = ["-O2", "-falign-loops=32"]
        lab.run(lab.weft, "build", SOURCE.with_suffix(".lara"), SOURCE, *flags, "-o", "nests", CC=compiler)
        for what, arguments, least in NESTS:
            ratios = [lab.run("./nests", *arguments, OMP_NUM_THREADS="2").stdout for _ in range(lab.rounds)]
            lab.report(f"{compiler}: {what}", median(map(float, ratios)), least=least)
