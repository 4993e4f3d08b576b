"""Weaving Java: a small file from start to end, and a library against javac."""
import os
from pathlib import Path

from lab import BENCH, Lab, Word

EXAMPLE = BENCH.parent / "examples/primes"

CLASS = """package library;

import java.util.*;

public class Part{number} {{
{methods}}}
"""

METHOD = """  /** Step {step} of the part. */
  static int step{step}(List<String> words, int[] cells) {{
    int sum = {step};
    for (String word : words) sum += word.isEmpty() ? 1 : word.length();
    for (int i = 0; i < cells.length; i++) {{
      if (cells[i] > sum) return Part{other}.step{step}(new ArrayList<>(words), Arrays.copyOf(cells, i));
    }}
    return sum + (int) words.stream().filter(word -> word.length() > {step}).count();
  }}
"""


def least_seconds(lab: Lab, *command: Word) -> float:
    return min(lab.seconds(*command) for _ in range(lab.rounds))


def small(lab: Lab) -> None:
    source = EXAMPLE / "src/main/java/Primes.java"
    weaving = least_seconds(lab, lab.weft, "weave", EXAMPLE / "count.lara", source, "-o", "woven")
    lab.report("weaving a small file", weaving, "s", most=2)
    lab.report("the same over javac", weaving / least_seconds(lab, "javac", "-d", "classes", source))


def generate(folder: Path) -> Path:
    folder.mkdir()
    for number in range(100):
        methods = "\n".join(METHOD.format(step=step, other=number // 2) for step in range(20))
        (folder / f"Part{number}.java").write_text(CLASS.format(number=number, methods=methods))
    return folder


def library(lab: Lab) -> None:
    """WEFT_BENCH_JAVA names a folder of sources to weave in place of the generated ones."""
    given = os.environ.get("WEFT_BENCH_JAVA")
    folder = Path(given).resolve() if given else generate(lab.work / "library")
    building = least_seconds(lab, lab.weft, "build", BENCH / "weaving/java.lara", folder, "-o", "library.jar")
    sources = sorted(folder.rglob("*.java"))
    plain = least_seconds(lab, "javac", "-encoding", "UTF-8", "-d", "classes", *sources)
    lab.report("building a library with counters over javac", building / plain)


def run(lab: Lab) -> None:
    parts = {"small": small, "library": library}
    for name in lab.parts(parts):
        parts[name](lab)
