"""One file a model, joined on an id."""
