"""Finished results made readable. Nothing here computes a statistic."""
