"""Results as pandas frames, statistics, figures and reports."""
