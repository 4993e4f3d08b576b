# Whole-command tests. A test is a .test file; split-file unpacks the sources written inside it.
import os

import lit.formats

build = os.path.abspath(lit_config.params.get("build", "build"))
here = os.path.dirname(os.path.abspath(__file__))

config.name = "weft"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".test"]
config.excludes = ["Inputs"]
config.test_source_root = here
config.test_exec_root = os.path.join(build, "tests", "commands")

config.environment["PATH"] = os.pathsep.join([f"{build}/bin", os.environ["PATH"], "/usr/lib/llvm-19/bin"])
config.environment["WEFT_CACHE"] = "off"

if os.path.isdir(f"{build}/share/weft/java"):
    config.available_features.add("java")

config.substitutions.append(("%unpack", "rm -rf %t && split-file %s %t && cd %t"))
config.substitutions.append(("%build", build))
config.substitutions.append(("%mpirun", (
    "timeout 120 mpirun --oversubscribe --bind-to none --mca plm isolated --mca pml ob1 --mca btl self,vader"
    " --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1"
    + " --allow-run-as-root" * (os.getuid() == 0))))
config.substitutions.append(("%root", os.path.dirname(os.path.dirname(here))))
config.substitutions.insert(0, ("%chromium", (
    "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --user-data-dir=%t/browser"
    + " --no-sandbox" * (os.getuid() == 0))))
