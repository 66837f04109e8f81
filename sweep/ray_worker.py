"""What lives in a Ray actor."""

import hashlib
import os
from pathlib import Path

from ..envs import user_files
from . import provenance
from .shipment import Parcel
from .training import Trainer


def installed_code() -> dict[str, str]:
    """All that must be alike on the driver and its workers. Ray checks Python's version and its own."""
    package = Path(__file__).resolve().parent.parent
    folders = "analysis", "core", "envs", "sweep"
    sources = sorted(path for folder in folders for path in (package / folder).rglob("*.py"))
    digest = hashlib.sha256(b"\0".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    versions = provenance.versions()
    return {"critsweep": digest, "numba": versions["numba"], "numpy": versions["numpy"]}


class Worker(Trainer):
    def use_copies(self, parcels: dict[str, Parcel]) -> dict[str, str]:
        """Get ready on a cluster's node, and say what code it has."""
        for reference, parcel in parcels.items():
            copy, name = parcel.unpack(), reference.rpartition(":")[2]
            self._user_files[reference] = copy, user_files.digest(f"{copy}:{name}")
        return installed_code()

    def use_originals(self, base_folder: Path, home: Path) -> dict[str, str]:
        """Likewise in a private Ray. That starts under another HOME, but the kernels are in the user's."""
        user_files.look_first_in(base_folder)
        os.environ["HOME"] = str(home)
        return installed_code()
