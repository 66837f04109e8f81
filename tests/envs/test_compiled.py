import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
from critsweep.core.caller import answer
print(answer(), len(answer.stats.cache_misses))
"""


@pytest.fixture
def package(tmp_path):
    """A copy of the caching code, with a kernel that takes a constant from another file."""
    package = tmp_path / "critsweep"
    for folder in ("core", "envs"):
        (package / folder).mkdir(parents=True)
        (package / folder / "__init__.py").touch()
    (package / "__init__.py").touch()
    shutil.copy(Path(__file__).parents[2] / "envs" / "compiled.py", package / "envs")
    (package / "envs" / "constant.py").write_text("VALUE = 1")
    (package / "core" / "caller.py").write_text(
        "from ..envs.compiled import kernel\nfrom ..envs.constant import VALUE\n"
        "answer = kernel(lambda: VALUE)"
    )
    return package


def answers_and_compilations(package, processes=1):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(package.parent / "cache")}
    command = [sys.executable, "-B", "-c", PROGRAM]
    started = [
        subprocess.Popen(command, cwd=package.parent, env=environment, stdout=subprocess.PIPE, text=True)
        for _ in range(processes)
    ]
    return sorted(process.communicate()[0].strip() for process in started)


def test_cold_processes_compile_once_and_an_edit_elsewhere_is_noticed(package):
    assert answers_and_compilations(package, processes=3) == ["1 0", "1 0", "1 1"]
    (package / "envs" / "constant.py").write_text("VALUE = 2")
    assert answers_and_compilations(package) == ["2 1"]


def test_a_truncated_cache_is_rebuilt(package):
    answers_and_compilations(package)
    (data,) = package.parent.glob("cache/**/*.nbc")
    data.write_bytes(data.read_bytes()[:100])
    assert answers_and_compilations(package) == ["1 1"]
