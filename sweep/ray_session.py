"""Connecting to a Ray cluster, or starting a private Ray that nothing outside can reach or hear from."""

import functools
import logging
import os
import secrets
import site
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from platformdirs import user_cache_path

from ..envs.errors import BadInputError
from . import memory, shipment
from .plan import Plan
from .pool import Pool

# Ray reads these as it is imported.
_ALWAYS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0", "RAY_SCHEDULER_EVENTS": "0"}
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_OBJECT_STORE_BYTES = 500 * 10**6
_CONNECT_SECONDS = 10


def check_address(address: str) -> None:
    if address == "auto":
        return
    host, _, port = address.rpartition(":")
    if "://" in address or not host or not port.isdecimal() or int(port) > 65535:
        raise BadInputError(
            f"--address {address}: should be `auto` or the head's HOST:PORT, given on one of the cluster's "
            "machines. From elsewhere, use `ray submit` or `ray job submit`."
        )


def start_ray_pool(plan: Plan, workers: int | None, address: str | None) -> Pool:
    """A Ray that the caller has connected already is used as it is, and left running."""
    connected = "ray" in sys.modules and sys.modules["ray"].is_initialized()
    if "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ:  # A submitted job belongs on its cluster.
        address = address or "auto"
    private = not (connected or address)
    with ExitStack() as session:
        if not connected:
            cpus = workers or memory.usable_cores()
            session.enter_context(_joined(address) if address else private_ray(cpus))
        import ray  # Only now, after the session has set Ray's switches.

        from .ray_pool import RayPool

        method, arguments = (
            ("use_originals", [plan.base_folder, Path.home()])
            if private
            else ("use_copies", [ray.put(shipment.pack(plan))])
        )
        pool = RayPool(workers, lambda worker: getattr(worker, method).remote(*arguments), not private)
        pool.session = session.pop_all()
        return pool


@contextmanager
def _joined(address: str) -> Iterator[None]:
    with patch.dict(os.environ, _ALWAYS):
        import ray

        try:
            try:
                if address != "auto":  # Ray would keep trying for minutes.
                    host, _, port = address.rpartition(":")
                    socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
                ray.init(address, logging_level=logging.ERROR)
            except (OSError, RuntimeError, ray.exceptions.AuthenticationError) as error:
                raise BadInputError(
                    f"--address {address}: cannot join a Ray cluster there. {error}"
                ) from None
            yield
        finally:
            ray.shutdown()


@contextmanager
def private_switches() -> Iterator[None]:
    """A Ray that starts inside this listens on loopback alone, under a token of its own."""
    with patch.dict(
        os.environ, _ALWAYS | _LOOPBACK_ONLY | {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": _token()}
    ):
        import_module("ray")
        # The switch comes too late if the caller imported Ray first.
        with patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False):
            yield


@contextmanager
def private_ray(cpus: int) -> Iterator[None]:
    with private_switches():
        import ray

        try:
            with patch.dict(os.environ, home_without_metadata_look_up()):
                ray.init(
                    "local",
                    num_cpus=cpus,
                    num_gpus=0,
                    object_store_memory=_OBJECT_STORE_BYTES,
                    include_dashboard=False,
                    logging_level=logging.ERROR,
                )
            yield
        finally:
            ray.shutdown()


@functools.cache
def _token() -> str:
    """One for the process, since Ray remembers the first that it sees."""
    return secrets.token_hex(32)


def home_without_metadata_look_up() -> dict[str, str]:
    """Ray asks a cloud's metadata address which cloud it is on, unless this file in HOME tells it."""
    home = user_cache_path("critsweep") / "ray-home"
    home.mkdir(parents=True, exist_ok=True)
    if not (config := home / "ray_bootstrap_config.yaml").exists():
        config.write_text("provider: {type: local}\n")
    return {"HOME": str(home), "PYTHONUSERBASE": site.getuserbase()}
