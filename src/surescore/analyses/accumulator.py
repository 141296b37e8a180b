"""Where pickles of format 1 look for the accumulator."""

from surescore.streaming.accumulator import Accumulator

__all__ = ["Accumulator"]
