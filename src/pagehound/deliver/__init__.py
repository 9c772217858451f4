"""The outbox: alerts and saved files, tried until they arrive."""
