"""Raw columns whose rows are beyond memory."""
