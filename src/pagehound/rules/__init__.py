"""Templates: rules that turn a page into a record. No I/O."""
