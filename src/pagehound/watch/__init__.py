"""Watches: checks, health and the schedule."""
