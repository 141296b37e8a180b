"""Notes that speak up where a number would mislead."""
