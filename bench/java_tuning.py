"""Java: a filter specialized to its coefficients, and the cost of a settled call."""
from statistics import median

from lab import BENCH, Failure, Lab

EXAMPLE = BENCH.parent / "examples/java-fir"


def fir(lab: Lab) -> None:
    lab.run(lab.weft, "build", EXAMPLE / "fir.lara", EXAMPLE / "Fir.java", "-o", "woven.jar")
    lab.run(lab.weft, "build", EXAMPLE / "Fir.java", "-o", "plain.jar")
    ratios = []
    for _ in range(lab.rounds):
        plain, woven = (lab.run("java", "-jar", jar, WEFT_CACHE="off") for jar in ("plain.jar", "woven.jar"))
        if plain.stdout != woven.stdout:
            raise Failure("the woven filter gives another result")
        ratios.append(float(plain.stderr.split()[1]) / float(woven.stderr.split()[1]))
    lab.report("FIR filter, 8 taps, specialized to its coefficients", median(ratios), least=2)


def settled_call(lab: Lab) -> None:
    folder = BENCH / "java_tuning"
    lab.run(lab.weft, "build", folder / "settled.lara", folder / "Settled.java", "-o", "settled.jar")
    for threads, scenarios in (("1", "1"), ("1", "8"), ("2", "1")):
        command = ("java", "-jar", "settled.jar", threads, scenarios)
        extra = median(float(lab.run(*command, WEFT_CACHE="off").stdout) for _ in range(lab.rounds))
        lab.report(f"settled call, {threads} thread(s), {scenarios} scenario(s)", extra, "ns", most=5)


def run(lab: Lab) -> None:
    if not (lab.build / "share/weft/java").is_dir():
        print("  skipped: weft was built with no JDK")
        return
    parts = {"fir": fir, "call": settled_call}
    for name in lab.parts(parts):
        parts[name](lab)
