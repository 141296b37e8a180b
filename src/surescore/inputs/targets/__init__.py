"""The truth, and the answers matched to it."""
