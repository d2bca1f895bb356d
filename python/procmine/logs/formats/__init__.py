"""The file formats. Each reader yields the parts of one file."""
