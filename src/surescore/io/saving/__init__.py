"""Finding rows again where they came from, and writing them to a file."""
