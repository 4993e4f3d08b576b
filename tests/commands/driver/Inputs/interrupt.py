"""usage: interrupt.py SIGNAL job|alone COMMAND...

Sends the signal once the file `ready` exists: to the whole job, as a terminal does, or to the command alone.
Prints how the command ended, and what it left behind.
"""
import os
import signal
import subprocess
import sys
import time

name, whom, *command = sys.argv[1:]
signal.signal(signal.SIGINT, signal.default_int_handler)
os.makedirs("temporary", exist_ok=True)
before = set(os.listdir())
os.environ["TMPDIR"] = os.path.abspath("temporary")
job = subprocess.Popen(command, start_new_session=True)
while not os.path.exists("ready") and job.poll() is None:
    time.sleep(0.01)
(os.killpg if whom == "job" else os.kill)(job.pid, signal.Signals[name])
status = job.wait()
os.remove("ready")
try:
    os.killpg(job.pid, signal.SIGKILL)
    processes = "processes left"
except ProcessLookupError:
    processes = "no processes"
files = sorted(set(os.listdir()) - before) + os.listdir("temporary")
print(signal.Signals(-status).name if status < 0 else f"status {status}", processes, files)
