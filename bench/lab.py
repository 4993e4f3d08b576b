"""What a benchmark is given: the built weft, a scratch folder, and a way to report."""
import os
import subprocess
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
Word = str | Path


class Failure(Exception):
    """A command failed, or gave a wrong result."""


@dataclass
class Lab:
    build: Path
    work: Path
    rounds: int
    part: str
    """What followed the colon in NAME:PART."""
    misses: int = 0

    @property
    def weft(self) -> Path:
        return self.build / "bin" / "weft"

    def parts(self, names: Iterable[str]) -> list[str]:
        """Those of a benchmark's parts that were asked for."""
        known = list(names)
        if self.part and self.part not in known:
            raise Failure(f"there is no part '{self.part}'; choose from {', '.join(known)}")
        return [self.part] if self.part else known

    def run(self, *command: Word, **variables: str) -> subprocess.CompletedProcess[str]:
        """Runs in the scratch folder, with a tuning cache there unless WEFT_CACHE is given."""
        environment = os.environ | {"WEFT_CACHE": str(self.work / "cache")} | variables
        try:
            done = subprocess.run(command, cwd=self.work, env=environment, capture_output=True, text=True)
        except OSError as error:
            raise Failure(f"can't run {command[0]}: {error.strerror}") from error
        if done.returncode:
            raise Failure(f"{Path(command[0]).name} exited with {done.returncode}\n{done.stderr}")
        return done

    def seconds(self, *command: Word, **variables: str) -> float:
        start = time.perf_counter()
        self.run(*command, **variables)
        return time.perf_counter() - start

    def make(self, target: str) -> None:
        """Builds a CMake target."""
        self.run("cmake", "--build", self.build, "--target", target)

    def report(self, what: str, value: float, unit: str = "x", least: float | None = None,
               most: float | None = None) -> None:
        is_missed = (least is not None and value < least) or (most is not None and value > most)
        self.misses += is_missed
        bounds = (("at least", least), ("at most", most))
        target = " ".join(f"{words} {bound:g}" for words, bound in bounds if bound is not None)
        verdict = "  MISSED" if is_missed else ""
        print(f"  {what:<52} {value:9.2f} {unit:<3} {target}{verdict}".rstrip(), flush=True)
