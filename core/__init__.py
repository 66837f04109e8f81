"""One run: networks, learners, detection and placement. Arrays in, arrays out."""
