"""Staged generators: how soon x^100 is generated, and how fast optimized code runs."""
from statistics import median

from lab import BENCH, Lab

SOURCES = BENCH / "staging"
LLVM = "/usr/lib/llvm-19"


def figures(lab: Lab, program: str) -> dict[str, float]:
    """What a program prints as lines of a name and a number."""
    return {name: float(value) for name, value in map(str.split, lab.run(program).stdout.splitlines())}


def generating(lab: Lab) -> None:
    lab.run(lab.weft, "build", SOURCES / "generate.cpp", "-O2", "-o", "generate")
    lab.run("clang++-19", SOURCES / "front_end.cpp", f"-I{LLVM}/include", f"-L{LLVM}/lib",
            "-lclang-cpp", "-lLLVM", "-o", "front_end")
    rounds = [figures(lab, "./generate") | figures(lab, "./front_end") for _ in range(lab.rounds)]
    for name, what in ("first", "the first of a process"), ("quick", "quick"), ("optimized", "optimized"):
        lab.report(f"x^100, {what}", median(one[name] for one in rounds), "ms")
    lab.report("cc and dlopen over the quick tier",
               median(one["cc"] / one["quick"] for one in rounds), least=40)
    lab.report("the quick tier over Clang's front end alone",
               median(100 * one["quick"] / one["front_end"] for one in rounds), "%", most=30)


def running(lab: Lab) -> None:
    lab.run(lab.weft, "build", SOURCES / "kernels.cpp", "-O3", "-march=native", "-ffp-contract=off",
            "-o", "kernels", CXX="clang++-19")
    rounds = [figures(lab, "./kernels") for _ in range(lab.rounds)]
    for kernel in rounds[0]:
        lab.report(f"{kernel}: staged time over ahead of time",
                   median(one[kernel] for one in rounds), most=1.05)


def run(lab: Lab) -> None:
    parts = {"generating": generating, "running": running}
    for name in lab.parts(parts):
        parts[name](lab)
