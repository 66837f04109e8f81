"""The report on 500 runs of 200,000 episodes: `python -m benchmarks.report [DIR]`.

The real driver writes the results, about 4 GB, to a temporary folder, or to DIR unless they are there.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SWEEP = {
    "experiment": f"{Path(__file__).with_name('filler.py')}:Filler",
    "episodes": 200_000,
    "sweep": {
        "sampler": "random",
        "trials": 25,
        "seeds": 10,
        "holdout_seeds": 10,
        "space": {
            "size": {"low": 1000, "high": 1_000_000, "log": True},
            "boxes.mu_match": {"low": 3e-3, "high": 0.1, "log": True},
            "boxes.mu_critical": {"low": 5.5, "high": 6.0},
        },
    },
}

_LOADING = """
import sys, time
from critsweep.analysis import load
started = time.perf_counter()
runs = load(sys.argv[1]).runs
seconds = time.perf_counter() - started
print(f"{len(runs)} runs, {runs.episodes_done.sum():,} episodes; `runs` loads in {seconds:.2f} s")
"""


def _measure(label: str, *command: str | Path) -> None:
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status:
        sys.exit(f"{label} failed")
    seconds, cpu_seconds = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"{label}: {seconds:.1f} s ({cpu_seconds:.1f} s of CPU), {usage.ru_maxrss / 1000:.0f} MB at most")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch)
        python, critsweep = (sys.executable, "-c"), Path(sys.executable).with_name("critsweep")
        if not (folder / "runs").exists():
            # In a process of its own: a child's peak memory starts at its parent's.
            writing = f"from critsweep.sweep import run; run({SWEEP}, out={str(folder)!r}, quiet=True)"
            _measure("writing the results", *python, writing)
        _measure("with Python's start and the imports", *python, _LOADING, folder)
        _measure("status", critsweep, "status", folder)
        _measure("report", critsweep, "report", folder)
        print(f"report.html: {(folder / 'report.html').stat().st_size / 1e6:.1f} MB")
        every_curve = "import sys; from critsweep.analysis import load; load(sys.argv[1]).curves()"
        _measure("the curves of all runs", *python, every_curve, folder)


if __name__ == "__main__":
    main()
