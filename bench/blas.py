"""A textbook matmul through `weft auto`, as a share of the speed of OpenBLAS on one thread.

OpenBLAS fuses multiply-adds and reorders the sums. The woven program's output must be that of gcc -O2.
"""
from statistics import median

from lab import Failure, Lab
from speedups import KERNELS, NATIVE, steady_times

SOURCE = KERNELS / "dgemm.c"


def share_of_blas(lab: Lab, expected: str) -> float:
    library = lab.run("./blas", OPENBLAS_NUM_THREADS="1", CASE_SECONDS="2")
    woven = lab.run("./woven", CASE_SECONDS="2")
    if woven.stdout != expected:
        raise Failure(f"expected\n{expected}but got\n{woven.stdout}")
    return 100 * steady_times(library.stderr)["n=1000"] / steady_times(woven.stderr)["n=1000"]


def run(lab: Lab) -> None:
    lab.run("gcc", "-O2", SOURCE, "-o", "plain")
    lab.run("gcc", "-O2", "-DBLAS", SOURCE, "-lopenblas", "-o", "blas")
    lab.run(lab.weft, "auto", SOURCE, *NATIVE, "-ffp-contract=off", "--budget", "60", "-o", "woven",
            CASE_SECONDS="0.5")
    expected = lab.run("./plain", CASE_SECONDS="0.5").stdout
    shares = [share_of_blas(lab, expected) for _ in range(lab.rounds)]
    lab.report("matmul n=1000", median(shares), "%", least=70)
