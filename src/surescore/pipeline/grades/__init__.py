"""What `means` has of its own: its metrics, separate samples, win rates, and its notes."""
