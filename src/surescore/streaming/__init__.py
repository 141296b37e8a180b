"""The accumulator: rows that come a batch at a time."""
