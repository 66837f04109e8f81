"""The planar four-link biped: walk as far as possible in ten seconds."""

from .walking import BIPED, joint_positions

__all__ = ["BIPED", "joint_positions"]
