"""Connecting to a Ray cluster, or starting a private Ray that nothing outside can reach or hear from."""

import functools
import logging
import os
import secrets
import site
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from platformdirs import user_cache_path

from ..envs.errors import BadInputError

# Ray reads these as it is imported.
_ALWAYS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_OBJECT_STORE_BYTES = 500 * 10**6


@contextmanager
def ray_session(address: str | None, cpus: int) -> Iterator[None]:
    """A Ray that the caller has connected already is used as it is, and left running."""
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield
        return
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, _ALWAYS if address else _ALWAYS | _private_environment()))
        import ray

        stack.callback(ray.shutdown)
        if address:
            try:
                ray.init(address, logging_level=logging.ERROR)
            except ConnectionError as error:
                raise BadInputError(f"--address {address}: {error}") from None
        else:
            # The switch comes too late if the caller imported Ray first.
            stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
            with patch.dict(os.environ, _home_without_metadata_look_up()):
                ray.init(
                    "local",
                    num_cpus=cpus,
                    num_gpus=0,
                    object_store_memory=_OBJECT_STORE_BYTES,
                    include_dashboard=False,
                    logging_level=logging.ERROR,
                )
        yield


def _private_environment() -> dict[str, str]:
    return _LOOPBACK_ONLY | {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": _token()}


@functools.cache
def _token() -> str:
    """One for the process, since Ray remembers the first that it sees."""
    return secrets.token_hex(32)


def _home_without_metadata_look_up() -> dict[str, str]:
    """Ray asks a cloud's metadata address which cloud it is on, unless this file in HOME tells it."""
    home = user_cache_path("critsweep") / "ray-home"
    home.mkdir(parents=True, exist_ok=True)
    if not (config := home / "ray_bootstrap_config.yaml").exists():
        config.write_text("provider: {type: local}\n")
    return {"HOME": str(home), "PYTHONUSERBASE": site.getuserbase()}
