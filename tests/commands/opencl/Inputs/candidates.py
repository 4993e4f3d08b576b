"""Prints each candidate of a report, with why it was dropped if it was, and then the notes."""
import json
import sys

for tuner in json.load(open(sys.argv[1]))["tuners"]:
    for scenario in tuner["scenarios"]:
        for one in scenario["candidates"]:
            knobs = " ".join(f"{name}={value}" for name, value in sorted(one["knobs"].items()))
            is_dropped = one["status"] in ("wrong", "failed", "set aside")
            fate = one["reason"] if is_dropped else "measured" if one.get("metrics") else ""
            print(one["version"], knobs, "-", fate)
    for note in tuner.get("notes", []):
        print("note:", note)
