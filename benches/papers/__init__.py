"""The experiments of the two papers that procmine implements."""
