"""The toy, with a log of its episodes, and a gate before the tenth that opens when a file appears."""

import time
from pathlib import Path

from toy import Toy, ToySettings


class GatedSettings(ToySettings):
    folder: str = ""


class GatedToy(Toy):
    Settings = GatedSettings

    def _strike(self, episode):
        folder = Path(self.settings.folder)
        with (folder / "episodes").open("a") as log:
            print(episode, file=log)
        while episode == 10 and not (folder / "gate").exists():
            time.sleep(0.05)
