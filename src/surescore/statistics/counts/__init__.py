"""Statistics that are functions of counts."""
