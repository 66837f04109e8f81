"""Tasks as numba kernels. Importing this package registers their Gymnasium faces."""

import gymnasium

_FACES = {
    "Biped-v0": "faces:BipedEnv",
    "CartPole-v0": "faces:CartPoleEnv",
    "VisionSearch-v0": "vision.face:SearchEnv",
    "VisionReach-v0": "vision.face:ReachEnv",
    "VisionSearchReach-v0": "vision.face:SearchReachEnv",
    "VisionObstacle-v0": "vision.face:ObstacleEnv",
    "VisionLine-v0": "vision.face:LineEnv",
}

for _name, _face in _FACES.items():
    gymnasium.register(f"critsweep/{_name}", entry_point=f"{__name__}.{_face}")
