"""The verbs, one to a file, and what they share."""
