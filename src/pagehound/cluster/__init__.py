"""The same work on many machines, through the PostgreSQL job queue."""
