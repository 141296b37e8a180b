"""The kinds of plot. Each is a function from a `PlotRequest` to a `Plot`."""
