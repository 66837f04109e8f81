"""A results folder as pandas frames."""

from functools import cached_property
from os import PathLike
from pathlib import Path

import pandas as pd

from .folder import Folder


class Results:
    """The tables of one `train` or `run`, finished or not. Each is read when first used."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.manifest = folder.manifest()

    def table(self, name: str) -> pd.DataFrame:
        return pd.read_parquet(self.folder.path / name)

    @cached_property
    def runs(self) -> pd.DataFrame:
        return self.table("runs")

    @cached_property
    def trials(self) -> pd.DataFrame:
        return self.table("trials")

    @cached_property
    def episodes(self) -> pd.DataFrame:
        return self.table("episodes")


def load(path: str | PathLike[str]) -> Results:
    return Results(Folder(Path(path)))
