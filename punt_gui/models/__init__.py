"""Building a study: its nearest neighbour, its SVMs and its fused model."""
