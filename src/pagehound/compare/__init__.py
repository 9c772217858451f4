"""What differs between two records, and whether it matters. No I/O."""
