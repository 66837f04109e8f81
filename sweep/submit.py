"""`critsweep run` on a cluster's head: `ray submit cluster.yaml sweep/submit.py -- FILE ... --out DIR`.

Ray uploads this script alone, so it imports the installed package by its full name. It works in the home
folder, and so that is where a relative --out lands.
"""

import os
import sys
import time
from pathlib import Path

from critsweep.sweep import cli

CHECKOUT = Path(cli.__file__).resolve().parent.parent


def find_sweep_file(name: str) -> Path:
    """`ray job submit` starts us in the folder that it uploaded, and `ray submit` in the home folder."""
    places = dict.fromkeys(folder / name for folder in (Path.cwd(), CHECKOUT))
    for place in places:
        if place.is_file():
            changed = time.strftime("%Y-%m-%d %H:%M:%S %Z", time.localtime(place.stat().st_mtime))
            print(f"Using {place}, last changed {changed}.", file=sys.stderr)
            return place
    print(
        f"The head has no {' or '.join(map(str, places))}. Keep the sweep file inside the checkout, and send "
        "it with `ray rsync-up cluster.yaml`.",
        file=sys.stderr,
    )
    sys.exit(2)


def main() -> None:
    arguments = sys.argv[1:]
    if arguments and arguments[0].endswith((".yaml", ".yml")):
        arguments[0] = str(find_sweep_file(arguments[0]))
    os.chdir(Path.home())
    print(f"Relative paths of results start from {Path.home()} on the head.", file=sys.stderr)
    sys.argv[1:] = ["run", "--address", "auto", *arguments]
    cli.main()


if __name__ == "__main__":
    main()
