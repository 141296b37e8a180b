"""Statistics of scores: rankings, operating points and calibration."""
