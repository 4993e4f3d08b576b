"""Concept profiling: what marks cost, how true the shares are, a billion events, and the collector example."""
import json
import os
import re
from statistics import median

from lab import BENCH, Failure, Lab

HERE = BENCH / "profiling"


def build(lab: Lab, name: str) -> str:
    (lab.work / "marks.js").write_text('import Concept from "weft/Concept.js";\nConcept.markComments();\n')
    lab.run(lab.weft, "build", "marks.js", HERE / f"{name}.c", "-O2", "-pthread", "-o", name)
    return f"./{name}"


def costs(lab: Lab) -> None:
    program = build(lab, "pairs")

    def times(mode: str, *options: str) -> list[list[float]]:
        runs = [lab.run(lab.weft, "profile", *options, "-o", "out", "--", program, mode) for _ in range(lab.rounds)]
        return [[float(word) for word in done.stdout.split()] for done in runs]

    for what, options, most in (("", [], 30), (", sampled", ["--sample"], None), (", off", ["--off", "Step"], 1)):
        extra = median(marked - plain for marked, plain in times("pair", *options))
        lab.report(f"a begin and end pair{what}", extra, "ns", most=most)
    slowdown = median(100 * (marked / plain - 1) for marked, plain in times("rate"))
    lab.report("slowdown at 100,000 pairs a second", slowdown, "%", most=1)


def shares(lab: Lab) -> None:
    program = build(lab, "shares")
    for threads, options in (("1", []), ("2", []), ("1", ["--sample"])):
        known = json.loads(lab.run(lab.weft, "profile", *options, "-o", "out", "--", program, threads).stdout)
        profile = json.loads((lab.work / "out/profile.json").read_text())
        found = {one["name"]: one["share"] for one in profile["concepts"]}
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
    if sum(one["count"] for one in json.loads((out / "profile.json").read_text())["concepts"]) != pairs:
        raise Failure("the count of pairs is wrong")
    lab.report("a billion events: peak memory of any process", kilobytes / 1024, "MB", most=100)
    lab.report("a billion events: disk", sum(path.stat().st_size for path in out.iterdir()) / 2**20, "MB", most=100)

    probe = '<script type="module">document.body.offsetHeight; document.title = `ready ${performance.now()}`;</script>'
    (out / "probed.html").write_text((out / "index.html").read_text() + probe)
    sandbox = ["--no-sandbox"] if os.getuid() == 0 else []
    page = lab.run("chromium", "--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking",
                   "--disable-component-update", "--disable-sync", f"--user-data-dir={lab.work}/browser", *sandbox,
                   "--dump-dom", (out / "probed.html").as_uri()).stdout
    ready = re.search(r"<title>ready ([\d.]+)", page)
    if not ready or "Showing 0 to" not in page:
        raise Failure("the page wasn't drawn")
    lab.report("a billion events: the page is drawn after", float(ready[1]) / 1000, "s", most=2)


def collector(lab: Lab) -> None:
    example = BENCH.parent / "examples/collector"
    lab.run("cc", example / "documents.c", "-O2", "-lgc", "-o", "plain")
    lab.run(lab.weft, "build", example / "collect.lara", example / "documents.c", "-O2", "-lgc", "-o", "woven")
    for what, program, mode in (("as written", "./plain", "off"), ("after Read, over 1 MB", "./woven", "off"),
                                ("after Read, threshold tuned", "./woven", "tune")):
        runs = [lab.run(program, WEFT_MODE=mode).stdout.splitlines()[1] for _ in range(lab.rounds)]
        lab.report(f"time in the collector, {what}", median(float(line.split()[0]) for line in runs), "ms")


def run(lab: Lab) -> None:
    parts = {"costs": costs, "shares": shares, "billion": billion, "collector": collector}
    for name in lab.parts(parts):
        parts[name](lab)
