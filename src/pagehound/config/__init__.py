"""Settings as users write them, turned into typed values or into an error that points at the line."""
