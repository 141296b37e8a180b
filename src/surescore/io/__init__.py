"""Files, frames and arrays to raw columns."""
