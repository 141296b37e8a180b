"""NumPy kernels that reduce rows to small summaries: counts, ranked scores, sums of losses."""
