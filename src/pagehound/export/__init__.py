"""One streaming writer per output format."""
