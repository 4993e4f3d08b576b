"""How weaving scales: a counter in every function and loop of a large file, and of ten times the files."""
import os
import random
import subprocess
from pathlib import Path

from lab import BENCH, Failure, Lab, Word

STRATEGY = BENCH / "weaving/count.lara"

PRELUDE = """#include <stddef.h>
#include <string.h>
#define API
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define EACH(i, n) for (size_t i = 0; i < (n); i++)
#define SWAP(a, b) do { int held = (a); (a) = (b); (b) = held; } while (0)
enum { LIMIT = 64 };
struct table { struct table* next; size_t count; int cells[LIMIT]; char name[16]; };
"""

STATEMENTS = [
    "EACH(i, t->count) sum += MIN(t->cells[i], n + {k});",
    "for (struct table* p = t; p; p = p->next) {{\n    if (p->count > {k}) break;\n    sum ^= n;\n  }}",
    "if (n > {k} && t->next) SWAP(t->cells[0], t->next->cells[1]);",
    "switch (n % 3) {{\n    case 0: sum += {k}; break;\n    default: sum = (int)strlen(t->name);\n  }}",
    "/* Step {k} changes only the name. */\n  memset(t->name, n & 127, sizeof t->name - 1);",
    "t->cells[(n + {k}) % LIMIT] = sum > 0 ? sum - n : -sum;",
    "if (t->count == 0) {{\n    t->count = MIN((size_t)n, LIMIT);\n    return {k};\n  }}",
    "#ifdef TRACE\n  trace(t, {k});\n#endif\n  sum += t->cells[{k} % LIMIT] << 2;",
]


def generate(path: Path, functions: int) -> Path:
    """Writes ordinary C, some 35 lines a function."""
    choose = random.Random(path.name)
    parts = [PRELUDE]
    for number in range(functions):
        body = "".join(f"  {choose.choice(STATEMENTS).format(k=choose.randrange(100))}\n" for _ in range(12))
        result = f"{path.stem}_{choose.randrange(number)}(t, sum)" if number else "sum"
        parts.append(f"API int {path.stem}_{number}(struct table* t, int n) {{\n"
                     f"  int sum = 0;\n{body}  return {result};\n}}\n")
    path.write_text("\n".join(parts))
    return path


def weave(lab: Lab, *words: Word) -> list[Word]:
    return [lab.weft, "weave", STRATEGY, *words, "-o", "woven"]


def ratio(lab: Lab, command: list[Word], baseline: list[Word]) -> float:
    pairs = [(lab.seconds(*command), lab.seconds(*baseline)) for _ in range(lab.rounds)]
    measured, base = (min(times) for times in zip(*pairs))
    return float(measured / base)


def peak_megabytes(lab: Lab, command: list[Word]) -> float:
    with subprocess.Popen(command, cwd=lab.work, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise Failure(f"{Path(command[0]).name} failed")
    return float(usage.ru_maxrss) / 1024


def large(lab: Lab) -> None:
    """WEFT_BENCH_SOURCE names a C file to weave in place of the generated one."""
    given = os.environ.get("WEFT_BENCH_SOURCE")
    source = Path(given).resolve() if given else generate(lab.work / "large.c", 2500)
    counting = weave(lab, source)
    lab.report(f"weaving {source.name} over clang -fsyntax-only",
               ratio(lab, counting, ["clang-19", "-fsyntax-only", source]), most=4)
    lab.report("its peak resident memory", peak_megabytes(lab, counting), "MB", most=500)
    lab.report("the same, asking attributes after each insert",
               ratio(lab, weave(lab, source, "--arg", "asks=true"), counting), most=2)


def many(lab: Lab) -> None:
    sources = [generate(lab.work / f"part{number}.c", 100) for number in range(40)]
    every, tenth = weave(lab, *sources), weave(lab, *sources[:4])
    lab.report("weaving 40 files over 4: time", ratio(lab, every, tenth), most=11)
    lab.report("weaving 40 files over 4: memory", peak_megabytes(lab, every) / peak_megabytes(lab, tenth))


def run(lab: Lab) -> None:
    parts = {"large": large, "many": many}
    for name in lab.parts(parts):
        parts[name](lab)
