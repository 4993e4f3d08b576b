"""How well the tuner decides: noise, drift, the cost of exploring, a second run, and scenarios in turn."""
import json
from statistics import median

from lab import BENCH, Lab, Word


def build(lab: Lab, name: str) -> None:
    library = lab.build / "lib"
    lab.run("cc", "-O2", BENCH / f"tuning/{name}.c", f"-I{lab.build / 'include'}", f"-L{library}",
            f"-Wl,-rpath,{library}", "-lweft", "-lm", "-pthread", "-o", name)


def figures(lab: Lab, *command: Word) -> list[float]:
    return [float(word) for word in lab.run(*command, WEFT_CACHE="off").stdout.split()]


def noise(lab: Lab) -> None:
    build(lab, "simulated")
    for kind in ("normal", "uniform", "spikes"):
        good, restarted, moved = figures(lab, "./simulated", kind)
        lab.report(f"25% {kind} noise: runs of 100 within 5% of the best", good, "", least=95)
        lab.report("  runs that started over in 20,000 calls", restarted, "", most=0)
        lab.report("  most calls to leave a winner turned twice as slow", moved, "", most=200)


def exploring(lab: Lab) -> None:
    build(lab, "working")
    for label, seconds in (("1 us", "1e-6"), ("1 ms", "1e-3"), ("100 ms", "0.1")):
        slower = median(figures(lab, "./working", "useless", seconds)[0] for _ in range(lab.rounds))
        lab.report(f"5 s of {label} calls that nothing helps, slower by", 100 * slower, "%", most=3)
    for label, seconds in (("1 us", "1e-6"), ("1 ms", "1e-3")):
        tries = median(figures(lab, "./working", "hopeless", seconds)[0] for _ in range(lab.rounds))
        lab.report(f"tries of a version 100 times slower than {label}", tries, "", most=1)


def drift(lab: Lab) -> None:
    build(lab, "working")
    calls = median(figures(lab, "./working", "drift", "1e-3")[0] for _ in range(lab.rounds))
    lab.report("calls of 1 ms to leave a winner turned twice as slow", calls, "", most=200)


def second_run(lab: Lab) -> None:
    build(lab, "working")
    shares = []
    for number in range(lab.rounds):
        trials = []
        for _ in range(2):
            lab.run("./working", "useful", "1e-3", WEFT_CACHE=f"cache{number}", WEFT_REPORT="report.json")
            report = json.loads((lab.work / "report.json").read_text())
            trials.append(report["tuners"][0]["scenarios"][0]["trials"])
        shares.append(trials[1] / trials[0])
    lab.report("a second run's trials over the first's", median(shares), most=0.25)


def settled(lab: Lab) -> None:
    build(lab, "settled")
    for scenarios, threads in (("1", "1"), ("1", "2"), ("8", "1"), ("8", "2")):
        extra = median(figures(lab, "./settled", scenarios, threads)[0] for _ in range(lab.rounds))
        what = f"settled call over direct, {scenarios} scenario(s), {threads} thread(s)"
        lab.report(what, extra, "ns", most=2)


def run(lab: Lab) -> None:
    parts = {"noise": noise, "exploring": exploring, "drift": drift, "rerun": second_run, "settled": settled}
    for name in lab.parts(parts):
        parts[name](lab)
