"""Tasks as numba kernels. Importing this package registers their Gymnasium faces."""
