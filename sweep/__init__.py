"""Settings, search, scheduling, the back ends and the command line."""
