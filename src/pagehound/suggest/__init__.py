"""Rules without selectors: candidates, learning from examples, repeating groups and repair. No I/O."""
