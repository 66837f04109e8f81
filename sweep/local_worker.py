"""A local worker process. Orders arrive pickled on its standard input, and reports leave on its output."""

import gc
import importlib
import os
import pickle
import queue
import sys
import threading
from pathlib import Path
from typing import BinaryIO

from ..envs import user_files
from . import GC_THRESHOLD
from .pool import Order
from .training import Trainer


def main() -> None:
    # The experiment's own printing and reading must not touch the pipes.
    inlet, outlet = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    orders: queue.SimpleQueue[Order] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(inlet, orders), daemon=True).start()
    gc.set_threshold(GC_THRESHOLD)
    base_folder, *modules = sys.argv[1:]
    user_files.look_first_in(Path(base_folder))
    for module in modules:
        importlib.import_module(module)
    trainer = Trainer()
    try:
        while True:
            pickle.dump(trainer.carry_out(orders.get()), outlet, protocol=pickle.HIGHEST_PROTOCOL)
            outlet.flush()
    except BrokenPipeError:
        os._exit(0)


def _receive(inlet: BinaryIO, orders: "queue.SimpleQueue[Order]") -> None:
    try:
        while True:
            orders.put(pickle.load(inlet))
    finally:
        os._exit(0)  # The pipe closes however the driver ends, and the worker goes with it.


if __name__ == "__main__":
    main()
