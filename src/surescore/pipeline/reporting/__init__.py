"""From estimates to a report: entries, the gate and the verdict."""
