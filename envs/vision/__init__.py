"""A two-wheeled robot with a 64-pixel camera, and its tasks. Lengths are in millimetres."""
