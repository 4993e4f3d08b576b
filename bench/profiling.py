"""Concept profiling: the cost of marks, the truth of shares, a billion events, and the collector example."""
import json
import os
import re
from collections.abc import Iterable
from statistics import median

from lab import BENCH, Failure, Lab

HERE = BENCH / "profiling"


def build(lab: Lab, name: str) -> str:
    (lab.work / "marks.js").write_text('import Concept from "weft/Concept.js";\nConcept.markComments();\n')
    lab.run(lab.weft, "build", "marks.js", HERE / f"{name}.c", "-O2", "-pthread", "-o", name)
    return f"./{name}"


def profile(lab: Lab, options: Iterable[str], *command: str) -> str:
    return lab.run(lab.weft, "profile", *options, "-o", "out", "--", *command).stdout


def concepts(lab: Lab, field: str) -> dict[str, float]:
    stored = json.loads((lab.work / "out/profile.json").read_text())
    return {one["name"]: one[field] for one in stored["concepts"]}


def costs(lab: Lab) -> None:
    program = build(lab, "pairs")

    def times(mode: str, *options: str) -> list[list[float]]:
        runs = [profile(lab, options, program, mode) for _ in range(lab.rounds)]
        return [[float(word) for word in output.split()] for output in runs]

    ways = ("", "", 30), (", sampled", "--sample", None), (", off", "--off Step", 1)
    for what, options, most in ways:
        extra = median(marked - plain for marked, plain in times("pair", *options.split()))
        lab.report(f"a begin and end pair{what}", extra, "ns", most=most)
    slowdown = median(100 * (marked / plain - 1) for marked, plain in times("rate"))
    lab.report("slowdown at 100,000 pairs a second", slowdown, "%", most=1)


def shares(lab: Lab) -> None:
    program = build(lab, "shares")
    for threads, options in (("1", ""), ("2", ""), ("1", "--sample")):
        known = json.loads(profile(lab, options.split(), program, threads))
        found = concepts(lab, "share")
        error = 100 * max(abs(found[name] - seconds / sum(known.values())) for name, seconds in known.items())
        what = f"largest error of a share, {threads} thread(s){', sampled' if options else ''}"
        lab.report(what, error, "pt", most=None if options else 2)


def billion(lab: Lab) -> None:
    pairs = 500_000_000
    command = [str(lab.weft), "profile", "-o", "out", "--", build(lab, "pairs"), str(pairs)]
    # In a process of its own, whose children don't include the compiler.
    peak = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
    kilobytes = int(lab.run("python3", "-c", peak, *command).stdout)
    out = lab.work / "out"
    if concepts(lab, "count")["Step"] != pairs:
        raise Failure("the count of pairs is wrong")
    lab.report("a billion events: peak memory of any process", kilobytes / 1024, "MB", most=100)
    disk = sum(path.stat().st_size for path in out.iterdir())
    lab.report("a billion events: disk", disk / 2**20, "MB", most=100)

    probe = "document.body.offsetHeight; document.title = `ready ${performance.now()}`;"
    probed = out / "probed.html"
    probed.write_text(f'{(out / "index.html").read_text()}<script type="module">{probe}</script>')
    sandbox = ["--no-sandbox"] if os.getuid() == 0 else []
    page = lab.run("chromium", "--headless", "--disable-gpu", "--disable-background-networking", *sandbox,
                   "--no-first-run", "--disable-component-update", f"--user-data-dir={lab.work}/browser",
                   "--dump-dom", probed.as_uri()).stdout
    ready = re.search(r"<title>ready ([\d.]+)", page)
    if not ready or "Showing 0 to" not in page:
        raise Failure("the page wasn't drawn")
    lab.report("a billion events: the page is drawn after", float(ready[1]) / 1000, "s", most=2)


def collector(lab: Lab) -> None:
    example = BENCH.parent / "examples/collector"
    flags = example / "documents.c", "-O2", "-lgc"
    lab.run("cc", *flags, "-o", "plain")
    lab.run(lab.weft, "build", example / "collect.lara", *flags, "-o", "woven")
    for what, program, mode in (("as written", "./plain", "off"), ("after Read, over 1 MB", "./woven", "off"),
                                ("after Read, threshold tuned", "./woven", "tune")):
        runs = [lab.run(program, WEFT_MODE=mode).stdout.splitlines()[1] for _ in range(lab.rounds)]
        lab.report(f"time in the collector, {what}", median(float(line.split()[0]) for line in runs), "ms")


def run(lab: Lab) -> None:
    parts = {"costs": costs, "shares": shares, "billion": billion, "collector": collector}
    for name in lab.parts(parts):
        parts[name](lab)
