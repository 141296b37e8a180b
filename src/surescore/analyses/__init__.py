"""Only for stored pickles, which name `surescore.analyses.accumulator`."""
