"""Raw columns of labels or numbers, from any container."""
