"""A plain-Python version of the definitions, written for clarity. The tests hold the Rust core against it."""
