"""How soon ranks that share a search settle: with Open MPI on this machine, and simulated up to 10,000."""
import os
from statistics import median

from lab import BENCH, Lab

MPIRUN = ["mpirun", "--oversubscribe", "--mca", "plm", "isolated", "--mca", "pml", "ob1",
          "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo",
          *["--allow-run-as-root"] * (os.getuid() == 0)]
SIZES = [1, 2, 4, 10, 100, 1000, 10000]


def real(lab: Lab) -> None:
    libraries = lab.build / "lib"
    lab.run("mpicc", "-O2", BENCH / "mpi/transpose.c", f"-I{lab.build}/include", f"-L{libraries}",
            "-lweft", "-lm", f"-Wl,-rpath,{libraries}", "-o", "transpose")

    def settle(ranks: int, searches: int) -> list[float]:
        done = lab.run(*MPIRUN, "-n", str(ranks), "./transpose", str(searches),
                       WEFT_CACHE="off", WEFT_BUDGET="1")
        return [float(word) for word in done.stdout.split()]

    alone, apart, together, _ = settle(2, 30 * lab.rounds)
    lab.report("steps until one rank has settled", alone, "")
    lab.report("two ranks together, as a share of that", 100 * together / alone, "%", most=60)
    lab.report("as a share of one beside another that tunes apart", 100 * together / apart, "%", most=60)
    lab.report("searches after which eight ranks disagree", settle(8, lab.rounds)[3], "", most=0)


def simulated(lab: Lab) -> None:
    lab.make("job_simulation")
    program = lab.build / "tests/job_simulation"
    for size in SIZES:
        seeds = range(lab.rounds * (1 if size > 100 else 7))
        runs = [lab.run(program, str(size), str(seed), WEFT_CACHE="off").stdout.split() for seed in seeds]
        steps, messages, sent, most, slowness, dissenters = zip(*(map(float, run) for run in runs))
        lab.report(f"{size} ranks: steps until all have settled", median(steps), "")
        lab.report("  messages a rank", median(messages), "")
        lab.report("  kilobytes a rank", median(sent) / 1000, "kB")
        lab.report("  messages of the busiest rank", median(most), "")
        lab.report("  the winner's time over the best's", median(slowness), most=1.05)
        lab.report("  ranks that disagree", max(dissenters), "", most=0)


def run(lab: Lab) -> None:
    parts = {"real": real, "simulated": simulated}
    for name in lab.parts(parts):
        parts[name](lab)
