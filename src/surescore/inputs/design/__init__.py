"""How the rows were sampled and are to be used: weights, groups, slices and costs."""
