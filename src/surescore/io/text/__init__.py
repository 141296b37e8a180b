"""Labels, numbers and dates as people type them."""
