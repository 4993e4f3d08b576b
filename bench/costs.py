"""What weft itself costs: a settled call, weaving a small file, and the woven process's memory."""
from statistics import median

from lab import BENCH, Lab

KERNELS = BENCH / "kernels"


def settled_call(lab: Lab) -> None:
    strategy, source = BENCH / "costs/call.lara", BENCH / "costs/call.c"
    flags = ["-O2", "-pthread", "-o", "call"]
    for winner, label in (("", "searched"), ("twin", "in another function")):
        lab.run(lab.weft, "build", strategy, source, "--arg", f"winner={winner}", *flags)
        for threads in ("1", "2"):
            extra = median(float(lab.run("./call", threads).stdout) for _ in range(lab.rounds))
            lab.report(f"settled call, {label}, {threads} thread(s)", extra, "ns", most=2)


def weaving(lab: Lab) -> None:
    for name in ("median", "fir", "sobel"):
        source = KERNELS / f"{name}.c"
        pairs = [
            (lab.seconds(lab.weft, "weave", source.with_suffix(".lara"), source, "--diff"),
             lab.seconds("clang-19", "-fsyntax-only", source))
            for _ in range(5 * lab.rounds)
        ]
        weave, parse = (min(times) for times in zip(*pairs))
        lab.report(f"weaving {name}.c over clang -fsyntax-only", weave / parse, most=4)


def memory(lab: Lab) -> None:
    sources = [KERNELS / "median.c", BENCH / "costs/peak.c"]
    lab.run(lab.weft, "build", KERNELS / "median.lara", *sources, "-O2", "-o", "woven")
    lab.run("cc", *sources, "-O2", "-o", "plain")
    runs = (lab.run(program, CASE_SECONDS="1.5") for program in ("./woven", "./plain"))
    woven, plain = (int(done.stdout.split()[-1]) for done in runs)
    lab.report("growth of median's peak resident memory", (woven - plain) / 1024, "MB", most=5)


def run(lab: Lab) -> None:
    parts = {"call": settled_call, "weave": weaving, "memory": memory}
    for name in lab.parts(parts):
        parts[name](lab)
