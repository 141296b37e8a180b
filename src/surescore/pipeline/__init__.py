"""From a dataset to a report. `run.py` is the way through."""
