"""The checked dataset, and taking some of its rows."""
