"""Applies random chains of recipes to random nests, and compares the results under ASan and UBSan."""
import argparse
import collections
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nests

STRATEGY = Path(__file__).resolve().parent / "chains.lara"
COMPILE = ["clang-19", "-w", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-ffp-contract=off"]


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed in {folder}:\n{done.stdout[-600:]}{done.stderr[:1500]}")
    return done.stdout


def try_batch(folder, seed, count):
    """Returns each nest's chain, and the lines that say which nests differ."""
    folder.mkdir(parents=True, exist_ok=True)
    source = nests.write_nests(random.Random(seed), count)
    (folder / "nests.c").write_text(source)
    (folder / "plain.c").write_text(source.replace("unsigned nest_", "unsigned plain_"))
    (folder / "main.c").write_text(nests.write_driver(count))
    listed = run(folder, "weft", "weave", STRATEGY, "nests.c", "--arg", f"seed={seed}", "-o", "woven")
    chains = {line.split()[0]: line.split()[1:] for line in listed.splitlines() if line.startswith("nest_")}
    (folder / "chains.txt").write_text(listed)
    run(folder, *COMPILE, "main.c", "plain.c", "woven/nests.c", "-o", "compare")
    return chains, run(folder, "./compare").splitlines()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chains", type=int, required=True)
    parser.add_argument("--seed", type=int, default=1, help="that of the first batch")
    parser.add_argument("--batch", type=int, default=100, help="nests in each file")
    parser.add_argument("--work", type=Path, required=True, help="where the batches that fail are kept")
    args = parser.parse_args()

    recipes = collections.Counter()
    changed = failures = 0
    for seed, first in enumerate(range(0, args.chains, args.batch), args.seed):
        folder = args.work.resolve() / str(seed)
        try:
            chains, differences = try_batch(folder, seed, min(args.batch, args.chains - first))
        except RuntimeError as failure:
            chains, differences = {}, [str(failure)]
        for line in differences:
            print(f"seed {seed}: {line}", *chains.get(line.split()[0], []), flush=True)
        failures += len(differences)
        changed += sum(map(bool, chains.values()))
        recipes.update(re.search(r"\.(\w+)\(", step)[1] for chain in chains.values() for step in chain)
        if not differences:
            shutil.rmtree(folder)
    print(f"{args.chains} chains, {changed} with a recipe applied, {failures} differed")
    counts = ", ".join(f"{name} {count}" for name, count in recipes.most_common())
    print(f"{recipes.total()} recipes applied: {counts}")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
