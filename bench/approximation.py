"""Approximation: the gain of examples/approximation under its bound, and how many frames break it."""
import math
from array import array
from pathlib import Path
from statistics import median

from lab import BENCH, Lab

EXAMPLE = BENCH.parent / "examples" / "approximation"
BOUND = 0.01
PIXELS = 64 * 48
FRAMES = 600
SCENES = "calm", "busy", "calm"


def frame_errors(given: Path, exact: Path) -> list[float]:
    """The relative error of each frame of a film."""
    these, those = (array("f", path.read_bytes()) for path in (given, exact))
    return [math.dist(these[at:at + PIXELS], those[at:at + PIXELS]) / math.hypot(*those[at:at + PIXELS])
            for at in range(0, len(those), PIXELS)]


def scene_seconds(lab: Lab, program: str) -> list[float]:
    done = lab.run(f"./{program}", str(FRAMES), *SCENES, SMOOTH_OUTPUT=f"{program}.film", WEFT_CACHE="off")
    return [float(line.split()[1]) for line in done.stderr.splitlines()]


def run(lab: Lab) -> None:
    flags = EXAMPLE / "smooth.c", "-O3", "-march=native", "-lm", "-o"
    lab.run("cc", *flags, "plain")
    lab.run(lab.weft, "build", EXAMPLE / "smooth.lara", *flags, "woven")
    gains, broken = [], []
    for _ in range(lab.rounds):
        plain, woven = scene_seconds(lab, "plain"), scene_seconds(lab, "woven")
        gains.append([a / b for a, b in zip([*plain, sum(plain)], [*woven, sum(woven)])])
        errors = frame_errors(lab.work / "woven.film", lab.work / "plain.film")
        broken.append(sum(error > BOUND for error in errors))
    for at, what in enumerate(["calm frames, exploring included", "then busy ones", "then calm ones again"]):
        lab.report(what, median(one[at] for one in gains))
    lab.report("the whole film", median(one[-1] for one in gains), least=2)
    lab.report(f"frames of {FRAMES * len(SCENES)} over the bound, worst round", max(broken), "", most=16)
