"""Java: a matrix product that is interchanged and tiled, with a tuned block."""
import re
from statistics import median

from lab import BENCH, Failure, Lab

EXAMPLE = BENCH.parent / "examples/java-matmul"


def milliseconds(errors: str) -> float:
    return float(re.findall(r"took (\d+) ms", errors)[0])


def run(lab: Lab) -> None:
    if not (lab.build / "share/weft/java").is_dir():
        print("  skipped: weft was built with no JDK")
        return
    lab.run(lab.weft, "build", EXAMPLE / "matmul.lara", EXAMPLE / "Matmul.java", "-o", "woven.jar")
    lab.run(lab.weft, "build", EXAMPLE / "Matmul.java", "-o", "plain.jar")
    ratios = []
    for _ in range(lab.rounds):
        plain = lab.run("java", "-jar", "plain.jar", "1000", "0")
        woven = lab.run("java", "-jar", "woven.jar", "1000", "15", WEFT_CACHE="off")
        if plain.stdout != woven.stdout:
            raise Failure("the woven product gives another result")
        ratios.append(milliseconds(plain.stderr) / milliseconds(woven.stderr))
    lab.report("int[][] product, n = 1000, after 15 s from an empty cache", median(ratios), least=4)
