"""Sample sizes for a margin or a difference."""
