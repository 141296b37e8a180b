"""The textbook intervals and tests, for those who must quote them."""
