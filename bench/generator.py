"""Code generated at run time: how long calls wait, how soon cached code runs, and exits during a compile."""
from statistics import median

from lab import BENCH, Failure, Lab

FORCED = "polynomial:specialized"


def waits(lab: Lab) -> None:
    runs = (lab.run("./waits", "compile", WEFT_CACHE="off", WEFT_FORCE=FORCED) for _ in range(3 * lab.rounds))
    longest = [float(done.stdout) for done in runs]
    lab.report("the longest call while 8 versions are compiled", median(longest), "ms", most=1)


def cached(lab: Lab) -> None:
    lab.run("./waits", "first", WEFT_WAIT="1", WEFT_FORCE=FORCED)
    delays = [float(lab.run("./waits", "first", WEFT_FORCE=FORCED).stdout) for _ in range(5 * lab.rounds)]
    lab.report("from the first call until cached code has run", median(delays), "ms", most=1)


def exits(lab: Lab) -> None:
    unclean = 0
    for run in range(1000):
        try:
            done = lab.run("./waits", "exit", str(run * 37 % 12000), WEFT_CACHE="off", WEFT_FORCE=FORCED)
            unclean += done.stdout != "exiting\n" or done.stderr != ""
        except Failure:
            unclean += 1
    lab.report("unclean exits in 1000 during a compile", unclean, "", most=0)


def run(lab: Lab) -> None:
    source = BENCH / "generator/waits.c"
    lab.run(lab.weft, "build", source.with_suffix(".lara"), source, "-O2", "-o", "waits")
    parts = {"waits": waits, "cached": cached, "exits": exits}
    for name in lab.parts(parts):
        parts[name](lab)
