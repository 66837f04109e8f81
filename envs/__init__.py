"""Tasks as numba kernels. Importing this package registers their Gymnasium faces."""

import gymnasium

_FACES = {
    "Biped-v0": "faces:BipedEnv",
    "CartPole-v0": "faces:CartPoleEnv",
}

for _name, _face in _FACES.items():
    gymnasium.register(f"critsweep/{_name}", entry_point=f"{__name__}.{_face}")
