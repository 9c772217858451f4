"""The web UI, the REST API and the feeds."""
