"""Fetch and extract, in a pool of worker processes."""
