"""Memoization: the gain of examples/memoization, and its cost where arguments never repeat."""
import json
from statistics import median

from lab import BENCH, Failure, Lab

EXAMPLE = BENCH.parent / "examples" / "memoization"
CASES = [
    ("repeated arguments", ["repeated"], 5.0),
    ("arguments that never repeat", ["fresh"], 0.97),
    ("repeated ones after those", ["fresh", "repeated"], 5.0),
]


def measure(lab: Lab, *phases: str) -> tuple[float, bool]:
    """The gain in the last phase, and whether the table ended on."""
    plain, woven = (lab.run(one, *phases, WEFT_REPORT="report.json") for one in ("./plain", "./woven"))
    if plain.stdout != woven.stdout:
        raise Failure("the memoized program's results differ")
    before, after = (float(done.stderr.split()[-2]) for done in (plain, woven))
    return before / after, json.loads((lab.work / "report.json").read_text())["tuners"][0]["memo"]["on"]


def run(lab: Lab) -> None:
    flags = EXAMPLE / "periods.c", "-O3", "-march=native", "-ffp-contract=off", "-lm", "-o"
    lab.run("cc", *flags, "plain")
    lab.run(lab.weft, "build", EXAMPLE / "periods.lara", *flags, "woven")
    for what, phases, least in CASES:
        rounds = [measure(lab, *phases) for _ in range(lab.rounds)]
        if any(is_on != (phases[-1] == "repeated") for _, is_on in rounds):
            raise Failure(f"the table didn't switch itself for {what}")
        lab.report(what, median(gain for gain, _ in rounds), least=least)
