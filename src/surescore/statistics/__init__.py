"""From summaries to a `Statistic`, and from statistics to their averages and differences."""
