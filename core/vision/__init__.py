"""Direct-vision reinforcement learning with Fast Integration Learning, after Inoue and Hattori."""
