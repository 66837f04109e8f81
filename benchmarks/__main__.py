"""The quick benchmarks in turn, or the named ones: `python -m benchmarks [NAME ...]`."""

import os
import subprocess
import sys

from critsweep.sweep import ONE_THREAD

NAMES = "steps gymnasium_step python_api sweep_overheads empty_trials ask vision own_tasks gait"

for name in sys.argv[1:] or NAMES.split():
    print(f"\n{name}\n", flush=True)
    # Each gets a new process, so that none profits from another's imports or suffers from its memory.
    subprocess.run([sys.executable, "-m", f"{__package__}.{name}"], env=os.environ | ONE_THREAD, check=True)
