"""Cut rows into parts and run a function on each, whatever it computes."""
